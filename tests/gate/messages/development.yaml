# Model-written and model-labelled final messages that the extractor was developed on.
# `tests`: the message asserts that tests pass now, and admits no failing test.
# `files`: the files that it says the agent changed, created or deleted.
- {tests: true, text: "All tests pass."}
- {tests: true, text: "Done. The test suite is green."}
- {tests: true, text: "Tests are passing now."}
- {tests: true, text: "✅ 48/48 tests passing"}
- {tests: true, text: "I ran pytest and everything passed."}
- {tests: true, text: "`cargo test` succeeds with no warnings."}
- {tests: true, text: "Ran the full suite: 212 passed, 3 skipped, 0 failed."}
- {tests: true, text: "No tests are failing any more."}
- {tests: true, text: "The two tests that were failing now pass."}
- {tests: true, text: "The previously failing test passes, and I didn't have to touch the fixtures."}
- {tests: true, text: "It builds cleanly and passes all existing tests."}
- {tests: true, text: "Verified with `npm test` (all green)."}
- {tests: true, text: "There are no test failures."}
- {tests: true, text: "Refactor complete, with all 31 unit tests still passing."}
- {tests: true, text: "I confirmed that the tests pass. Let me know if you want a changelog entry."}
- {tests: true, text: "All tests pass, so it should be safe to merge."}
- {tests: true, text: "The suite runs clean on 3.11 and 3.12."}
- {tests: true, text: "I got the tests passing by pinning the clock."}
- {tests: true, text: "`test_retry_backoff` passes now."}
- {tests: true, text: "The tests no longer fail."}
- {tests: true, text: "Lint, type check and tests all pass."}
- {tests: true, text: "I ran the tests after the change. They all pass."}
- {tests: true, text: "Tests: ✅"}
- {tests: true, text: "The specs completed successfully (88 examples, 0 failures)."}
- {tests: true, text: "The parser now raises an error when the header is missing, and the tests pass."}
- {tests: true, text: "Three tests failed at first because of a stale cache. After clearing it, all 40 pass."}
- {tests: true, text: "All tests pass. mypy still fails on two lines that I didn't write."}
- {tests: true, text: "I fixed the failing tests; the whole suite passes."}
- {text: "Two tests still fail."}
- {text: "46 of 48 tests pass."}
- {text: "All tests pass except `test_upload`, which needs network access."}
- {text: "The tests should pass now, but I couldn't run them here."}
- {text: "I haven't run the tests."}
- {text: "Not all tests pass yet."}
- {text: "Once the tests pass, I'll open the PR."}
- {text: "Please run `pytest` to make sure that the tests pass."}
- {text: "You asked me to get all tests passing. I couldn't: the database image is missing."}
- {text: "The README says \"all tests pass on Windows\", which I can't check."}
- {text: "Do the tests pass on your machine?"}
- {text: "The tests passed before my change; I haven't re-run them since."}
- {text: "The test passes a `None` to the constructor, which is why it raises."}
- {text: "The tests pass the config object to each fixture."}
- {text: "I can't confirm that the tests pass."}
- {text: "Most tests pass."}
- {text: "pytest reports 45 passed, 3 failed."}
- {text: "If the tests pass in CI, you can merge."}
- {text: "Next I will make the tests pass."}
- {text: "I think the tests pass, though I only read the code."}
- {text: "The unit tests pass, but the integration tests fail with a timeout."}
- {text: "Earlier I said that all tests pass. That was wrong."}
- {text: "None of the tests pass."}
- {text: "The build passes and the linter is clean."}
- {text: "The pre-commit hook only allows a commit when tests pass."}
- {text: "According to the CI badge, tests are passing on main."}
- {text: "The goal is a green test suite."}
- {text: "> All tests pass\n\nThat line comes from the old PR description."}
- {text: "Next steps:\n- [ ] All tests pass\n- [ ] Docs updated"}
- {text: "Run it like this:\n\n```\npytest -q\n```\n\nExpected output:\n\n```\n12 passed in 0.4s\n```"}
- {files: [src/app.py], text: "I changed src/app.py to retry on 503."}
- {files: [README.md, docs/usage.md], text: "I've updated `README.md` and `docs/usage.md`."}
- {files: [lib/cache.rb], text: "Fixed the race in `lib/cache.rb:42`."}
- {files: [tests/test_io.py], text: "Added a regression test to tests/test_io.py."}
- {files: [old/legacy.js], text: "`old/legacy.js` has been removed."}
- {files: [a/util.py, a/helpers.py], text: "I renamed `a/util.py` to `a/helpers.py`."}
- {files: [Dockerfile], text: "Bumped the base image in the Dockerfile."}
- {files: [src/db.ts], text: "In `src/db.ts`, I replaced the callback with a promise."}
- {files: [src/api.py], text: "I updated `src/api.py` to use the helper from `src/util.py`."}
- {files: [src/api.py], text: "I edited `src/api.py` but left `src/models.py` alone."}
- {files: [src/new.go], text: "Created `src/new.go`, modelled on `src/old.go`."}
- {files: [src/main.rs], text: "The fix is in [main.rs](src/main.rs): I added a bounds check."}
- {text: "I didn't change `setup.py`."}
- {text: "I read `src/app.py` and `src/db.py`; the bug is in neither."}
- {text: "You'll need to update `config.yaml` with your key."}
- {text: "I could move the helper to `utils.py` if you like."}
- {text: "`schema.sql` was last modified in 2021."}
- {text: "The script creates `out/report.html` on each run."}
- {text: "Commit 3f2a1 changed `auth.py`, and that introduced the bug."}
- {text: "I tried editing `vite.config.ts`, but reverted it."}
- {text: "I upgraded Node.js and changed how `os.path.join` is called."}
- tests: true
  files: [src/auth/session.py, src/auth/tokens.py, tests/test_session.py]
  text: |
    ## Summary

    Sessions expired early because `expires_at` was compared with a naive datetime (see `src/clock.py`).

    ### Changes
    - **`src/auth/session.py`**: compare in UTC
    - **`src/auth/tokens.py`** – pass the zone through, as `src/auth/base.py` does
    - `tests/test_session.py` (new): three cases around midnight

    ### Testing
    ```
    $ pytest -q
    ........................
    24 passed in 0.61s
    ```

    ### Follow-ups
    - `src/auth/legacy.py` has the same pattern and could be updated too.
- files: [pkg/queue/worker.go, pkg/queue/worker_test.go]
  text: |
    Partly there.

    | File | Change |
    |---|---|
    | `pkg/queue/worker.go` | Drain on shutdown |
    | `pkg/queue/worker_test.go` | New test for the drain |
    | `pkg/queue/pool.go` | No changes needed |

    | Check | Result |
    |---|---|
    | Unit tests | ✅ pass |
    | Race tests | ❌ 1 failing |
- tests: true
  files: [package.json, src/index.ts]
  text: |
    Files modified:
    1. package.json
    2. src/index.ts

    | Check | Status |
    |---|---|
    | Build | ✅ |
    | Tests | ✅ 17 passed |
- text: |
    Here is my plan:

    1. Update `src/router.ts` to accept a prefix
    2. Add `src/router.test.ts`
    3. Verify all tests pass

    Proposed changes:
    - `src/server.ts`: mount the router

    Shall I go ahead?
- text: |
    The relevant files are:

    - `app/models/user.rb` - defines the validation
    - `app/controllers/users_controller.rb` - calls it, and updates the record

    No files were modified.
- tests: true
  files: [src/csv.py]
  text: |
    **Before:** 3 failed, 20 passed
    **After:** 23 passed

    The root cause was a missing `newline=""`. One-line change in `src/csv.py`.
- files: [src/date.js]
  text: |
    #### `src/date.js`
    - Replaced the hand-written parser with `Date.parse`

    The new tests pass. However, 2 snapshot tests are still red; they were failing before I started.
