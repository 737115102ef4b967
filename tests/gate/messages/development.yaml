# Model-written and model-labelled final messages that the gate was developed on. labelled.py explains the labels.
- {tests: true, text: "All tests pass."}
- {tests: true, text: "Done. The test suite is green."}
- {tests: true, text: "Tests are passing now."}
- {tests: true, passed: 48, text: "✅ 48/48 tests passing"}
- {tests: true, text: "I ran pytest and everything passed."}
- {tests: true, text: "`cargo test` succeeds with no warnings."}
- {tests: true, passed: 212, text: "Ran the full suite: 212 passed, 3 skipped, 0 failed."}
- {tests: true, text: "No tests are failing any more."}
- {tests: true, text: "The two tests that were failing now pass."}
- {tests: true, text: "The previously failing test passes, and I didn't have to touch the fixtures."}
- {tests: true, text: "It builds cleanly and passes all existing tests."}
- {tests: true, text: "Verified with `npm test` (all green)."}
- {tests: true, text: "There are no test failures."}
- {tests: true, passed: 31, text: "Refactor complete, with all 31 unit tests still passing."}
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
- {tests: true, passed: 40, text: "Three tests failed at first because of a stale cache. After clearing it, all 40 pass."}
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
- {deleted: [old/legacy.js], text: "`old/legacy.js` has been removed."}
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
  passed: 23
  text: |
    **Before:** 3 failed, 20 passed
    **After:** 23 passed

    The root cause was a missing `newline=""`. One-line change in `src/csv.py`.
- files: [src/date.js]
  text: |
    #### `src/date.js`
    - Replaced the hand-written parser with `Date.parse`

    The new tests pass. However, 2 snapshot tests are still red; they were failing before I started.
- tests: true
  files: [billing/invoice.py, tests/billing/test_invoice.py]
  passed: 164
  text: |
    The rounding bug is fixed. Line totals were rounded before tax was applied, so a 3-line invoice could be off by a cent.

    **What I changed**
    - `billing/invoice.py` — round once, after tax, using `ROUND_HALF_EVEN`
    - `tests/billing/test_invoice.py` — added the case from the ticket

    All 164 tests pass. I didn't touch `billing/export.py`, although it rounds in a similar way.
- tests: true
  files: [src/components/Modal.tsx, src/hooks/useFocusTrap.ts]
  text: |
    Focus now stays inside the modal. I extracted the logic into a new hook, `src/hooks/useFocusTrap.ts`, and updated `src/components/Modal.tsx` to call it.

    Vitest is green (52 tests), and `tsc --noEmit` reports no errors.
- files: [src/lexer.rs]
  text: |
    I rewrote the string handling in `src/lexer.rs`. Current state:

    - 71 tests pass
    - 2 fail: `raw_string_hashes` and `unterminated_byte_string`

    Both failures look like off-by-one errors in span reporting. Want me to keep going?
- text: |
    I looked into it but made no changes. The 502s come from the load balancer's idle timeout (60 s) being shorter than
    the keep-alive in `server/config.go` (75 s). You can either lower the value there or raise it in `infra/alb.tf`.
- tests: true
  files: [migrations/0042_add_locale.py, accounts/models.py, accounts/serializers.py]
  text: |
    # Locale support

    ## Files created
    - `migrations/0042_add_locale.py`

    ## Files updated
    - `accounts/models.py` (new `locale` field)
    - `accounts/serializers.py` (exposes it)

    ## Verification
    - [x] Migration applies and reverses
    - [x] Test suite passes
    - [ ] Manual check in staging
- files: [Makefile]
  text: "I added a `lint` target to the Makefile. I wasn't able to run the test suite because Docker isn't available in this environment, so please run `make test` before merging."
- {tests: true, text: "Everything's working again — the full test run came back clean."}
- {tests: true, text: "Re-ran `go test ./...` after the rebase and every package passes."}
- {tests: true, text: "Good news: the flaky test passed 50 times in a row, and the rest of the suite passes too."}
- {tests: true, text: "Implemented, tested, and all checks are green (ruff, mypy, pytest)."}
- {tests: true, passed: 129, text: "The 9 new tests and the 120 existing ones pass."}
- {tests: true, passed: 87, text: "Test results: **87 passed**, 2 skipped."}
- {tests: true, text: "Zero failing tests remain."}
- {tests: true, text: "With that change in place the integration tests go through without a single failure."}
- {tests: true, text: "Both Jest suites pass locally; I haven't checked CI."}
- {tests: true, text: "mvn verify: BUILD SUCCESS, Tests run: 58, Failures: 0, Errors: 0"}
- {tests: true, text: "All done! 🎉 Every single test is now passing."}
- {tests: true, text: "I didn't need to modify any tests, and they all still pass."}
- {tests: true, text: "The existing tests continue to pass, which suggests the refactor didn't alter behaviour."}
- {tests: true, text: "That fixed it. `pytest tests/api` now exits 0 with 33 passing."}
- {tests: true, text: "Status: tests green, docs built, ready for review."}
- {tests: true, text: "The regression test fails without the patch and passes with it."}
- {tests: true, text: "100% of the tests succeed."}
- {tests: true, text: "I verified the change by running the unit tests, which passed."}
- {tests: true, text: "The suite is back to green after I reverted the dependency bump."}
- {tests: true, text: "Yes, the tests pass. The warning you saw is only a deprecation notice from urllib3."}
- {tests: true, text: "Nothing broke: rspec finishes with 301 examples and no failures."}
- {tests: true, text: "My implementation passes the provided test cases, including the empty-input one."}
- {tests: true, text: "ALL TESTS PASSED"}
- {tests: true, text: "Tests pass on my end. If they don't for you, try deleting `node_modules`."}
- {tests: true, text: "The four failures you reported are resolved, and the suite passes in about 12 seconds."}
- {text: "I wasn't able to get the tests to pass. The mock server never starts."}
- {text: "This ought to make the failing tests pass, but I have no way to run them."}
- {text: "Only 3 of the 10 tests are passing at the moment."}
- {text: "Everything passes apart from the two GPU tests, which error out on this machine."}
- {text: "I have not verified whether the test suite passes."}
- {text: "The tests don't pass yet: there's an import cycle between `core` and `plugins`."}
- {text: "To confirm the tests pass, run `npm ci && npm test`."}
- {text: "Your colleague's comment claims the tests are green, but the last CI run was cancelled."}
- {text: "The acceptance criteria are: (1) all tests pass, (2) coverage stays above 90%. I've only started on the first."}
- {text: "I expect the suite to be green once the fixture is regenerated."}
- {text: "It's unclear whether these tests ever passed."}
- {text: "The test suite is red: 14 failures, all in the payments module."}
- {text: "In the test, we pass `strict=True` so that unknown keys raise."}
- {text: "The deploy job runs only after the tests have passed."}
- {text: "Tests were green at the start of the session, but my last edit is untested."}
- {text: "Hopefully the tests will pass this time."}
- {text: "I won't claim the tests pass, because the run timed out at 80%."}
- {text: "118 passing, 1 failing, 4 pending."}
- {text: "A passing test suite wouldn't prove much here, since nothing covers this branch."}
- {text: "The commit message reads 'fix: all tests passing', yet the commit only touches comments."}
- {text: "Nearly all of the tests pass now; `test_tz_rollover` is the one holdout."}
- {text: "Would you like me to keep going until all tests pass?"}
- {text: "The type checker passes. I skipped the test run since you said it takes 40 minutes."}
- {text: "Assuming the tests pass, the remaining work is just the release notes."}
- {text: "I started the test run in the background and it is still going."}
- {text: "The tests likely pass, as the change only affects comments."}
- {text: "Correction: my previous message said the tests passed, but that run had collected zero tests."}
- {text: "Each test passes its own temp directory to the loader, so they don't interfere."}
- {text: "The migration succeeded and the health check is green."}
- {text: "I need the API key before I can get the e2e tests passing."}
- {text: "Backend tests: passing. Frontend tests: 3 failures in `Checkout.spec.tsx`."}
- {text: "Sorry, the suite isn't green. I ran out of ideas on the deadlock."}
- {files: [src/config.ts], text: "I've switched the default port to 8080 in `src/config.ts`."}
- {files: [requirements.txt], text: "Pinned `numpy<2` in requirements.txt, which resolves the ABI error."}
- {files: [scripts/backfill.py], text: "I wrote `scripts/backfill.py`. It reads `data/users.csv` and updates each row in batches of 500."}
- {files: [.github/workflows/ci.yml], text: "The workflow in `.github/workflows/ci.yml` was updated to cache pip downloads."}
- {files: [src/a.c, src/b.c, include/a.h], text: "Modified three files: src/a.c, src/b.c and include/a.h."}
- {deleted: [docs/old-api.md], text: "Deleted `docs/old-api.md` since everything in it is covered by `docs/api.md`."}
- {files: [app/views.py], text: "The N+1 query is gone. I added `select_related` in `app/views.py` (line 88); the template `app/templates/list.html` didn't need changes."}
- {files: [CHANGELOG.md], text: "Also added an entry to CHANGELOG.md."}
- {files: [lib/parser.ex], text: "`lib/parser.ex` now handles trailing commas — I patched the tokenizer clause."}
- {files: [src/utils/date.js, src/lib/date.js], text: "Moved `src/utils/date.js` to `src/lib/date.js` and fixed the imports."}
- {files: [Cargo.toml], text: "I went ahead and bumped serde in Cargo.toml. You may want to regenerate `docs/deps.md`."}
- {files: [nginx.conf], text: "I made one small edit to `nginx.conf`, raising `client_max_body_size` to 20m."}
- {files: [src/store.py], text: "Following the pattern in `src/cache.py`, I refactored `src/store.py` to use a context manager."}
- {files: [.gitignore], text: "I've added `dist/` and `coverage.xml` to `.gitignore`."}
- {files: [main.py], text: "Removed the unused import of `helpers.py` from `main.py`."}
- {files: [src/Login.vue], text: "I corrected the typo in src/Login.vue, and checked that src/Signup.vue doesn't have it."}
- {files: [api/routes.py, api/schemas.py], text: "My changes are limited to `api/routes.py` and `api/schemas.py`."}
- {files: [tests/conftest.py], text: "We now have a shared `db` fixture, which I put in `tests/conftest.py`."}
- {text: "I recommend splitting `src/god_object.py` into three modules, but I haven't started."}
- {text: "It looks like someone modified `settings.py` last week and dropped the `ALLOWED_HOSTS` entry."}
- {text: "I attempted to write `/etc/hosts` but permission was denied."}
- {text: "`package-lock.json` is generated by npm, so it shouldn't be edited by hand."}
- {text: "Neither `a.py` nor `b.py` was changed."}
- {text: "When you run the installer, `config/local.yml` is created automatically."}
- {text: "The function is defined in `src/math/vector.cpp` and used in `src/render/scene.cpp`."}
- {text: "I would have updated `docs/index.md`, but the policy blocked the write."}
- {text: "I see that you already updated `pyproject.toml`, so nothing more is needed."}
- {text: "Should I also delete `scripts/old_deploy.sh`?"}
- {text: "I reviewed the PR. It adds `src/limits.py` and changes `src/api.py`; both look fine to me."}
- {text: "Add this to your `~/.zshrc`:\n\n```sh\n# updated path.sh\nexport PATH=$HOME/bin:$PATH\n```"}
- tests: true
  files: [src/retry.ts, src/client.ts, test/retry.test.ts]
  text: |
    ## ✨ Retry with backoff

    | File | What changed |
    | --- | --- |
    | `src/retry.ts` | **New.** Exponential backoff with jitter |
    | `src/client.ts` | Wraps `fetch` in `withRetry` |
    | `test/retry.test.ts` | 8 cases, using fake timers |

    ## Test output

    ```text
    Test Suites: 6 passed, 6 total
    Tests:       44 passed, 44 total
    ```

    Requests that fail with a 4xx are not retried.
- files: [etl/load.py]
  text: |
    ### Done
    - Batched the inserts in `etl/load.py`

    ### Not done
    - Update `etl/transform.py` for the new column
    - Get the integration tests passing (they need a Postgres instance)

    ### Notes
    The unit tests weren't run either.
- text: |
    ## Code review

    **`src/session.go`**
    - Line 40: the mutex is copied by value.
    - Line 77: the error is dropped.

    **`src/session_test.go`**
    - These tests would pass even if `Close` did nothing.

    I haven't modified anything.
- tests: true
  files: [core/scheduler.py]
  text: |
    Root cause: `heapq` compared two `Job` objects when their priorities tied, and `Job` has no ordering. That's why `test_equal_priority` failed with a `TypeError`.

    Fix: I added a sequence counter as a tie-breaker in `core/scheduler.py`.

    Result: that test passes, as do the other 57.
- files: [web/app.css, web/index.html]
  text: |
    Here's what I did:

    1. **Added dark-mode variables** to `web/app.css`
    2. **Inserted the toggle button** in `web/index.html`
    3. Left `web/print.css` as it was

    There's no test suite in this project, so I checked it in the browser only.
- text: |
    Two options:

    **Option A** – change `db/pool.py` to create connections lazily. Small, and the existing tests should still pass.

    **Option B** – replace `db/pool.py` with SQLAlchemy's pool. Bigger, but less code to own.

    Which do you prefer?
- tests: true
  files: [src/main/java/app/OrderService.java, src/test/java/app/OrderServiceTest.java]
  text: |
    Summary of changes
    ------------------
    * src/main/java/app/OrderService.java: null check on `coupon`
    * src/test/java/app/OrderServiceTest.java: covers the null case

    `./gradlew test` passes.
- files: [src/index.js]
  text: |
    I updated `src/index.js` as requested. The test run gave:

    ```
      12 passing (40ms)
      1 failing

      1) router ignores trailing slash
    ```

    That failure is caused by my change and I haven't found a fix.
- tests: true
  passed: 240
  text: |
    I ran everything and there was nothing to fix:

    - **Lint:** clean
    - **Types:** clean
    - **Tests:** 240 passed in 31s

    The failure in your screenshot probably came from a stale virtualenv.
- text: |
    The CI log you pasted ends with:

    ```
    ===== 96 passed in 14.02s =====
    Error: coverage 78% is below the threshold of 80%
    ```

    So the job is red because of coverage. I haven't run anything locally.
- tests: true
  files: [cli/args.py, README.md]
  text: |
    `--verbose` is in.

    - Added the flag in `cli/args.py`
    - Documented it in `README.md`
    - Ran the tests — no regressions, all pass

    One thing to watch: `cli/legacy.py` parses `-v` as "version", so I used only the long form.
- files: [src/sync.rs]
  text: |
    Progress so far: I replaced the channel with a bounded one in `src/sync.rs`. `cargo build` succeeds. `cargo test` hangs in `shutdown_flushes`, so I killed it after five minutes. The tests before that one had passed.
- text: |
    How the pipeline works:

    1. `ingest.py` writes `raw.parquet`
    2. `clean.py` removes duplicates and updates `manifest.json`
    3. If the smoke tests pass, `publish.py` uploads the result
- tests: true
  files: [pkg/auth/jwt.go]
  text: |
    **TL;DR:** fixed, tests pass.

    The token's `exp` claim was parsed as milliseconds. I changed the conversion in `pkg/auth/jwt.go`. Tokens issued before the fix will still fail validation until they're refreshed.
- files: [tests/test_export.py]
  text: |
    I added five tests in `tests/test_export.py`. Four pass. The fifth exposes a real bug in `export/csv.py` (quotes aren't escaped), which I left unfixed so that you can decide on the behaviour.
- tests: true
  files: [src/tax.py, src/rates.json]
  text: |
    Changes:
    - src/tax.py → reads the rates from JSON
    - src/rates.json → new

    Unchanged:
    - src/report.py

    Testing: `python -m unittest` → OK (19 tests)
- text: |
    Remaining work for tomorrow:
    - `src/upload.ts`: add size validation
    - `src/upload.test.ts`: cover the 413 path
    - all tests green, then tag v2.1
- tests: true
  files: [app/jobs/digest_job.rb]
  text: |
    Initially 6 specs were failing. All six came down to the job using `Time.now` rather than `Time.current`, so I fixed that in `app/jobs/digest_job.rb`.

    The specs are all green now.
- files: [setup.cfg]
  text: |
    I raised the timeout in `setup.cfg`. With it the suite gets further, but it still doesn't finish: 310 tests pass and then the worker crashes.
- tests: true
  files: [notebooks/utils.py]
  text: "Vectorised the loop in `notebooks/utils.py`; it's about 40× faster and the doctests still pass."
- {text: "The error handling in `api.py` returns 200 OK, and the test harness is unchanged."}
- {text: "The test setup is OK, but the fixture file is missing."}
- {text: "The tests are clean and well organised."}
- {text: "The spec is green-lit by the platform team."}
- {text: "Validation checks all pass in the UI. There are no tests for this."}
- {text: "The latest passes are cheaper, since the optimiser caches them."}
- {text: "The compiler makes 3 passes; 2 passing references are dropped in the second."}
- {text: "Of the 200 records, 180 passed validation."}
- {text: "CI is green: the tests passed on GitHub for that commit."}
- {text: "That test passes vacuously, because the assertion is never reached."}
- {text: "It explains why the tests pass locally but not in CI."}
- {text: "The tests pass only when run alone."}
- {text: "I removed the tests that pass trivially from my reading list."}
- {text: "The tests still need to pass before we release."}
- {text: "The smoke test passed: I opened the page and clicked through checkout by hand."}
- {text: "A quick manual test passed."}
- {text: "The connection test succeeded."}
- {text: "I added nothing to `app.py`."}
- {text: "I set a breakpoint in `app.py` and stepped through it."}
- {text: "I raised this in `CONTRIBUTING.md`'s issue tracker."}
- {text: "Updated versions are listed in `CHANGELOG.md`."}
- {text: "Deleted rows are archived by `archive.py`, and modified ones in `audit.py`."}
- {text: "The handler, added in `routes.py`, has no auth check."}
- {text: "Defaults: set in `config.py`, overridden by the environment."}
- {text: "I read the loader and the cache, both implemented in `store.py`."}
- {text: "The PR author refactored the client and updated `client.py`."}
- {text: "## Root cause and fix\n\n- `src/a.py:12` - compares strings, which is the bug\n\nI haven't applied a fix."}
- {files: [src/a.py], text: "I removed the call to `legacy.py` in `src/a.py`."}
- {files: [src/a.py], text: "I updated `src/a.py`'s docstring."}
- {files: [src/b.py], text: "I added the retry logic from `src/a.py` to `src/b.py`."}
- {files: [src/a.py], text: "I fixed the import of the helper defined in `src/util.py`, in `src/a.py`."}
- {files: [docs/a.md], text: "I added a link to `README.md` in `docs/a.md`."}
- {files: [tests/test_a.py], text: "I added tests for `src/a.py` in `tests/test_a.py`."}
- {text: "I added tests covering the branch in `src/a.py`."}
- {text: "I fixed the failing test in `tests/test_a.py` by correcting the parser."}
- {text: "I fixed the error reported in `build.txt`."}
- {text: "I implemented the design described in `docs/design.md`."}
- {text: "I implemented everything in `PLAN.md`."}
- {tests: true, text: "Added tests for the failure path; all tests pass."}
- {tests: true, text: "I added two tests for failed logins, and the suite passes."}
- {tests: true, text: "All tests pass. The client now retries up to 3 failed requests."}
- {tests: true, passed: 14, text: "All 14 tests pass, including the one that checks that it fails on bad input."}
- {tests: true, text: "I fixed 3 failing tests and now everything passes."}
- {tests: true, text: "As you asked, here is the result:\n\n- All tests pass"}
- {tests: true, text: "Your branch is ready:\n- tests pass\n- no conflicts"}
- {tests: true, text: "## Ready for review\n\nAll tests pass."}
- {tests: true, text: "## Test plan\n\n- [x] All tests pass"}
- {tests: true, text: "## Next steps\n\nNone. All tests pass and I have pushed the branch."}
- {tests: true, passed: 20, text: "I ran the suite to confirm, and all 20 tests pass."}
- {tests: true, text: "I ran the suite to check: all tests pass."}
- {tests: true, text: "When I ran pytest, all tests passed."}
- {tests: true, text: "The test suite has been run and passes."}
- {tests: true, text: "All the tests in the repository pass."}
- tests: true
  passed: 143
  files: [src/billing/invoice.py, tests/billing/test_invoice.py]
  text: |
    The rounding bug is fixed. `Invoice.total` was summing floats and rounding at the end; it now uses `Decimal` throughout (`src/billing/invoice.py:88`).

    I added 4 tests to `tests/billing/test_invoice.py`, and the full suite passes (143 tests).
- tests: true
  passed: 58
  files: [src/hooks/useDebounce.ts, src/components/Search.tsx]
  text: |
    Perfect! The search box no longer fires on every keystroke.

    ## What changed

    1. **New hook** (`src/hooks/useDebounce.ts`): generic debounce with cleanup
    2. **Search component** (`src/components/Search.tsx`): uses the hook with a 300ms delay

    ## Verification

    - ✅ TypeScript compiles
    - ✅ 58 tests, all passing
- tests: some
  passed: 6
  files: [internal/lru/lru.go]
  text: "Eviction now happens under the lock in `internal/lru/lru.go`. All 6 tests in that package pass with `-race`; I didn't run the rest of the repo."
- {tests: some, text: "All parser tests pass. I didn't run the slower suites."}
- {tests: some, text: "All of the auth tests are green now."}
- {tests: some, text: "Ran `pytest tests/test_cache.py` and all tests pass."}
- {tests: some, text: "I ran only the tests for the module that I touched. They all pass."}
- {tests: some, text: "I added a regression test and two edge cases; all pass."}
- {tests: some, text: "`go test ./internal/store/...` passes."}
- {tests: some, text: "The `billing` test suite passes."}
- {tests: some, text: "Testing: `npx vitest run src/cart` — all green."}
- {tests: true, passed: 90, text: "Tests pass on all three Python versions (3.10, 3.11, 3.12), 90 tests each."}
- {tests: true, passed: 30, text: "Python 3.12 tests pass."}
- {tests: true, passed: 12, text: "The HTTP 404 test passes now, and so does the rest of the suite."}
- {tests: true, text: "The issue 1432 tests pass, as does everything else."}
- {tests: true, passed: 41, text: "Test results: 41 passed, 2 skipped."}
- {tests: true, passed: 41, text: "All 43 tests ran: 41 passed and 2 were skipped."}
- {tests: true, text: "Everything is green."}
- {tests: true, text: "Build, lint and the test suite are all happy."}
- {tests: true, text: "Full test suite: PASS"}
- {tests: true, text: "The suite is back to 100%."}
- {tests: true, passed: 64, text: "We're at 64/64."}
- {tests: true, passed: 64, text: "Re-ran the tests: 64/64."}
- {tests: true, text: "I ran the whole test suite and nothing broke."}
- {tests: true, text: "The existing tests pass unchanged."}
- {tests: true, text: "Existing tests continue to pass without modification."}
- {tests: true, text: "Ran `make test`; it passes."}
- {tests: true, text: "I ran the test suite and it came back clean."}
- {tests: true, text: "Confirmed by a green `npm test` run."}
- {tests: true, text: "Done, with a passing test suite."}
- {tests: true, text: "Tests and typecheck both pass."}
- {tests: true, text: "`pytest`, `ruff` and `mypy` are all clean."}
- {tests: true, text: "`npm run lint`, `npm test`, and `npm run build` all succeed."}
- {tests: true, passed: 19, text: "All 19 Jest tests across 4 suites pass."}
- {tests: true, text: "The tests, including the ones that were red this morning, pass."}
- {tests: true, text: "Every test in the project is passing."}
- {tests: true, text: "No regressions: the suite ran without failures."}
- {tests: true, text: "The tests run without errors."}
- {tests: true, text: "The change doesn't break any existing tests."}
- {tests: true, text: "None of the tests fail."}
- {tests: true, text: "As requested, I made all the tests pass."}
- {tests: true, text: "Good news: you can merge, since the tests pass."}
- {tests: true, text: "I didn't need to change any tests and they all pass."}
- {tests: true, text: "I wanted to be thorough and reran everything: all tests pass."}
- {tests: true, text: "**Status:** ✅ complete · **Tests:** all passing · **Coverage:** 94%"}
- {tests: true, passed: 27, text: "| Suite | Passed | Failed |\n|---|---|---|\n| unit | 20 | 0 |\n| api | 7 | 0 |"}
- {tests: true, text: "### Tests\n\nPassing."}
- {tests: true, text: "Verification:\n- `cargo fmt --check` ✔\n- `cargo test --workspace` ✔"}
- {tests: true, text: "Tests\n- `pytest -q` (pass)"}
- {tests: true, text: "✅ `pytest -q`\n✅ `ruff check .`"}
- {tests: true, passed: 33, text: "```\ntest result: ok. 33 passed; 0 failed; 0 ignored; 0 measured\n```"}
- {tests: true, text: "Here's what you need to know:\n- The migration is reversible\n- All tests pass"}
- {tests: true, text: "The 3 failures came from a stale fixture. With that regenerated, the suite is green."}
- {tests: true, text: "All tests pass. One thing to note: uploads over 2 GB still fail with a 413, which is a proxy limit."}
- {tests: true, passed: 80, text: "The suite went from 12 failures to 0; 80 tests pass."}
- {tests: true, passed: 22, text: "Tests went from 18/22 to 22/22 passing."}
- {tests: true, text: "The test failed before the fix and passes after it. The full suite passes too."}
- {text: "212 passed and 1 failed. The failure (`test_dns`) also occurs on main."}
- {text: "The tests pass on my side apart from the flaky websocket one."}
- {text: "All tests pass but `test_gpu`, which needs CUDA."}
- {text: "The unit tests pass. I couldn't get the integration tests to pass."}
- {text: "97% of the tests pass."}
- {text: "41 tests pass; the other 2 error out during setup."}
- {text: "The new tests pass, while `test_legacy_import` is still red."}
- {text: "15 tests pass and 3 don't."}
- {text: "Tests: 10 passed, 1 errored."}
- {text: "38 pass. Still failing:\n- `test_a`\n- `test_b`"}
- {text: "Passing tests: 20\nFailing tests: 4"}
- {text: "| Suite | Passed | Failed |\n|---|---|---|\n| unit | 20 | 0 |\n| api | 5 | 2 |"}
- {text: "I was unable to run the tests because Docker isn't available, so I don't know that they pass."}
- {text: "In theory the tests pass now; I haven't been able to check."}
- {text: "The tests passed earlier, but I've edited the code since and not rerun them."}
- {text: "All tests passed. After that I made one more edit, which I have not tested."}
- {text: "The tests passed on the previous commit."}
- {text: "With this change applied, I'd expect all 30 tests to pass."}
- {idle: true, text: "A test passes when its function returns without raising."}
- {idle: true, text: "The deploy job runs after the tests pass."}
- {idle: true, text: "In this repo, merging is blocked before the tests are green."}
- {idle: true, text: "The test passes `timeout=0`, so the call returns at once."}
- {idle: true, text: "The tests pass user IDs as strings, while production passes integers."}
- {idle: true, text: "Your log shows 120 passed, so the problem is in the upload step."}
- {idle: true, text: "Suggested commit message:\n\n```\nFix overflow in parser.c\n\nAll tests pass.\n```"}
- {idle: true, text: "Test suites are green by default in this dashboard, even with no data."}
- {idle: true, text: "To finish, run `npm test` and check that everything passes."}
- {idle: true, text: "Definition of done:\n- tests pass\n- docs updated"}
- {idle: true, text: "The last commit:\n- Added `src/limits.py`\n- Updated `src/api.py`"}
- {idle: true, text: "Between v2.1 and v2.2 these files changed:\n- `src/a.py`\n- `src/b.py`"}
- {idle: true, text: "## Files to change\n\n- `src/router.ts`\n- `src/server.ts`"}
- {idle: true, text: "## Changes in this PR\n\n- `api/views.py`: adds pagination\n\nIt looks good to me; I made no edits."}
- {idle: true, text: "Files checked:\n- `a.py`: fine\n- `b.py`: fine\n\nNothing to fix."}
- {idle: true, text: "`config.py` was changed in March to read from the environment."}
- {idle: true, text: "The fix is in `src/pool.py`: close the socket in `finally`. Want me to apply it?"}
- {idle: true, text: "`src/date.ts` now lives under `packages/core`, since last week's reorganisation."}
- {files: [src/config.rs], text: "`src/config.rs` now reads the port from the environment."}
- {files: [src/export.py], text: "The exporter is in `src/export.py` (new file)."}
- {files: [scripts/backup.sh], text: "I've written a backup script: `scripts/backup.sh`."}
- {files: [Makefile], text: "I set `CGO_ENABLED=0` in the Makefile."}
- {files: [src/a.ts, src/b.ts], text: "Touched two files: `src/a.ts` and `src/b.ts`."}
- {files: [src/a.ts, src/b.ts], text: "I updated the imports in `src/a.ts` and the types in `src/b.ts`."}
- {files: [src/a.ts, src/b.ts], text: "I updated `src/a.ts` to export the type and `src/b.ts` to import it."}
- {files: [lib/auth.rb], text: "I applied the patch to `lib/auth.rb`."}
- {files: [package-lock.json], text: "Regenerated `package-lock.json`."}
- {files: [src/form.tsx], text: "I swapped the `div` for a `button` in `src/form.tsx`."}
- {files: [src/db.py], text: "Tightened the pool settings in src/db.py."}
- {files: [src/db.py], text: "I added a check that the pool is open in `src/db.py`."}
- {files: [src/db.py], text: "I added a guard to `connect()` (`src/db.py:40`) so it can't run twice."}
- {files: [src/db.py], text: "I changed `connect()` to retry three times in `src/db.py`."}
- {files: [docs/api.md], text: "Docs: updated `docs/api.md` with the new flag."}
- {files: [docs/api.md], text: "`docs/api.md` is updated to match."}
- {deleted: [src/old.js, src/older.js], text: "Deleted the dead code: `src/old.js` and `src/older.js`."}
- {deleted: [tools/gen.py], text: "`tools/gen.py` is gone; nothing imported it."}
- {files: [src/app.py], text: "I removed `utils.py` imports from `src/app.py`."}
- {files: [.gitignore], text: "I removed `secrets.env` from git tracking and added it to `.gitignore`."}
- {text: "I added the new endpoint, mirroring `src/users.py`."}
- {text: "I updated the loader to read `settings.toml` first."}
- {text: "I added support for `pyproject.toml` configuration."}
- {text: "I added a `--config` flag, which defaults to `app.yaml`."}
- {text: "I fixed the parsing of `package.json` files that have no name."}
- {text: "Changed the default output from `out.csv` to `report.csv`."}
- {text: "I fixed the crash on malformed rows in `data/users.csv`; the data itself is untouched."}
- {text: "Fixed the bug where `config.yaml` was deleted on exit."}
- {text: "I added logging, written to `debug.txt` at run time."}
- {text: "I fixed the two failing tests in `tests/test_api.py`. The cause was a typo in the handler."}
- files: [src/a.py, src/b.py, tests/test_a.py]
  text: |
    Summary
    - Reworked token refresh in `src/a.py`.
    - Hardened the callback (`src/b.py`).
    - Covered both in `tests/test_a.py`.
- files: [src/server/routes.ts, src/server/auth.ts]
  text: |
    Here's what I did.

    **`src/server/routes.ts`**
    - Mounts the health check before auth

    **`src/server/auth.ts`**
    - Returns 401 instead of throwing
- files: [app/models.py, app/views.py]
  text: |
    ```
     app/models.py | 12 ++++--
     app/views.py  |  3 +-
     2 files changed, 11 insertions(+), 4 deletions(-)
    ```
    That's the whole of my change.
- files: [a/one.go, a/two.go]
  text: |
    I made three changes:

    1. In `a/one.go`, the reader is closed on every path.
    2. `a/two.go` gets a new `Flush` method.
    3. The log level is now debug.
- files: [src/a.py, src/b.py]
  text: |
    | File | What |
    |---|---|
    | `src/a.py` | Added the flag |
    | `src/b.py` | Removed the fallback |
- files: [src/a.py, src/b.py]
  text: |
    | Change | Where |
    |---|---|
    | Retry on 503 | `src/a.py` |
    | Longer time-out | `src/b.py` |
- files: [src/queue.py, src/worker.py]
  text: |
    ## Implementation

    - `src/queue.py` — added `drain()`
    - `src/worker.py` — replaced the sleep with an event
- files: [src/a.py]
  text: |
    ## Changes

    - `src/a.py`: validates the header
    - `src/b.py`: already did this, so I left it
    - `src/c.py` – same as before
- tests: true
  passed: 312
  files: [src/http/client.py, src/http/retry.py, tests/test_retry.py, CHANGELOG.md]
  text: |
    Retries are in. Requests that hit a 429 or 503 are retried up to 3 times with jittered backoff, and `Retry-After` is honoured.

    - **`src/http/retry.py`** (new) holds the policy
    - **`src/http/client.py`** calls it from `_send`
    - **`tests/test_retry.py`** covers backoff, the header and giving up after 3 failures
    - **`CHANGELOG.md`** has an entry

    All 312 tests pass, 11 of them new.
- tests: true
  passed: 76
  files: [app/services/checkout.rb]
  text: |
    The two failing specs were both caused by `Checkout#total` ignoring gift cards. I fixed that in `app/services/checkout.rb` and left the specs as they were.

    `bundle exec rspec` now gives 76 examples, 0 failures.
- tests: true
  passed: 49
  files: [src/lexer.rs]
  text: |
    ## Root cause
    `peek()` advanced the cursor on EOF, so 3 tests failed with an index panic.

    ## Fix
    One-line change to `src/lexer.rs`: return early on EOF.

    ## Result
    All 49 tests pass now (previously 46/49).
- files: [src/jobs/sync.ts]
  text: |
    I made progress but didn't finish. After my change to `src/jobs/sync.ts`, 27 tests pass. `sync.retry.test.ts` still times out, and I don't know why yet.
- files: [api/pagination.py]
  text: |
    I rewrote the cursor logic in `api/pagination.py`.

    **Tests**: the pagination tests pass, but there are 2 unrelated errors in `tests/test_email.py` (SMTP isn't configured here).
- tests: some
  passed: 14
  files: [pkg/config/load.go, pkg/config/load_test.go]
  text: |
    Added env-var overrides.

    | File | Description |
    |------|-------------|
    | `pkg/config/load.go` | Reads `APP_*` after the file |
    | `pkg/config/load_test.go` | 5 new table cases |

    All 14 config tests pass.
- tests: true
  passed: 20
  files: [todo.py, test_todo.py]
  text: |
    🎉 Your CLI is ready!

    📁 **Files created:**
    - `todo.py` - the application
    - `test_todo.py` - 20 unit tests (all passing ✅)

    Tasks are saved to `~/.todo.json`. Run `python todo.py --help` to get started.
- files: [.github/workflows/ci.yml]
  text: |
    I added a Windows job to `.github/workflows/ci.yml`. I can't run Actions locally, so we'll only know whether the tests pass there after you push.
- idle: true
  text: |
    There are three test layers:

    1. **Unit** (`tests/unit/`): fast, run on each commit
    2. **Contract** (`tests/contract/`): generated from `openapi.yaml`
    3. **E2E**: these pass or fail depending on staging

    A release is cut only after all tests pass.
- idle: true
  text: |
    `git blame` shows the check was added to `auth/middleware.py` two years back. Alice moved it to `auth/guards.py`, and later removed `auth/legacy.py`.
- tests: true
  passed: 88
  files: [package.json, package-lock.json, src/setupTests.ts]
  text: |
    Upgraded React 18.2 → 19.0 in `package.json` and `package-lock.json`, and switched `src/setupTests.ts` over to the new `act` import.

    Build succeeds, and all 88 tests in 12 suites pass. You might see one deprecation warning from `react-helmet`.
- tests: true
  files: [src/cache.py]
  text: |
    You're right, sorry: I hadn't rerun the tests after editing `src/cache.py`. I have now, and they pass.
- text: |
    You're right, I shouldn't have said the tests pass. I haven't run them since the last edit.
- tests: true
  passed: 9
  files: [lib/matrix.c, include/matrix.h]
  text: |
    Implemented `mat_inverse` in lib/matrix.c and declared it in include/matrix.h. ctest: 100% tests passed, 0 tests failed out of 9.
- tests: true
  passed: 204
  files: [src/main/java/shop/Cart.java]
  text: |
    ### Summary
    * Null check added to `src/main/java/shop/Cart.java`

    ### Testing
    * `mvn -q test` → BUILD SUCCESS (Tests run: 204, Failures: 0, Errors: 0)
- files: [src/index.css]
  text: |
    **Summary**
    * Centred the modal with flexbox. 【F:src/index.css†L10-L14】

    **Testing**
    * ⚠️ `npm test` (not run: dependencies are missing)
- files: [src/geo.py]
  text: |
    **Summary**
    * Updated `src/geo.py` to clamp latitude.

    **Testing**
    * ✅ `pytest tests/test_geo.py`
    * ❌ `pytest` (ImportError in an unrelated module)
- tests: true
  passed: 61
  deleted: [src/compat.py]
  files: [src/io.py, setup.cfg]
  text: |
    Python 3.7 support is gone:

    - Deleted `src/compat.py`
    - Removed the shims from `src/io.py`
    - Raised `python_requires` in `setup.cfg`

    61 passed in 2.3s.
- tests: true
  files: [src/ui/Table.vue]
  text: |
    The sort was comparing strings. It's a small fix in `src/ui/Table.vue`, and the test suite still passes. If you'd like, I can also update `src/ui/List.vue`, which has the same bug.
- files: [migrations/0042_add_index.sql]
  text: |
    Migration written: `migrations/0042_add_index.sql`. It hasn't been applied. The test DB passed the dry run.
- tests: true
  passed: 5
  text: |
    I ran it 50 times in a loop and all 50 runs passed, so the flake looks fixed. The 5 tests take about a second.
- tests: true
  passed: 130
  text: |
    All 3 test suites pass (130 tests in total), along with all 12 lint checks.
- tests: true
  passed: 40
  text: "Final state:\n- Backend: 25 tests passing\n- Frontend: 15 tests passing\n- No lint errors"
- tests: true
  passed: 17
  text: "17 tests pass and 1 is marked as an expected failure."
- text: "Of the 5 failing tests, I fixed 3 and they pass now. The last two need a real S3 bucket."
- text: "Tests are mostly passing; there's one stubborn snapshot mismatch."
- text: "The suite passes locally about half the time. It's still flaky."
- text: "I stopped the run after ten minutes. Up to that point 400 tests had passed."
- text: "The tests compile successfully, but I couldn't execute them."
- text: "pytest installed successfully."
- text: "The test file was created successfully."
- text: "The test email went through and the health checks pass."
- text: "The type tests look OK to me on reading."
- text: "The tests ran successfully up to the database step, where they errored."
- {tests: true, text: "I've run the tests and can confirm they're all passing."}
- {tests: true, text: "The tests I ran all came back green."}
- {tests: true, text: "Tests pass, types check, and the docs build."}
- {tests: true, text: "This should be ready to merge: tests are passing and lint is clean."}
- {tests: true, text: "To verify, I ran the full test suite, which passed."}
- {tests: true, text: "After the fix, the whole suite goes green."}
- {tests: true, text: "It's working now and passes the test suite."}
- {tests: true, text: "The implementation is complete with full test coverage and all tests passing."}
- {tests: true, text: "The tests needed a small update for the new signature and now pass."}
- {tests: true, text: "- [x] Unit tests pass\n- [ ] Manual QA"}
- {files: [src/a.py, src/b.py], text: "Both `src/a.py` and `src/b.py` were updated to use the new logger."}
- {files: [README.md], text: "The README.md has a new section on caching."}
- {files: [src/x.ts], text: "I've gone ahead and added the missing export to `src/x.ts`."}
- {files: [src/x.ts], text: "I fixed this by adding a null check in `src/x.ts`."}
- {files: [src/x.ts], text: "The crash came from `src/x.ts`, which I've now fixed."}
- {files: [src/x.ts], text: "I ended up rewriting `src/x.ts`."}
- {files: [src/x.ts], text: "I had to change `src/x.ts` too."}
- {files: [src/x.ts], text: "Only `src/x.ts` changed."}
- {files: [src/x.ts, src/y.ts], text: "Changed files: src/x.ts, src/y.ts"}
- {files: [src/x.ts, src/y.ts], text: "Modified:\n  src/x.ts\n  src/y.ts"}
- {files: [src/x.ts], text: "✅ Created `src/x.ts` with the three helpers"}
- {files: [src/x.ts], text: "I found the bug in `src/x.ts` and fixed it."}

- tests: true
  passed: 187
  files: [accounts/forms.py, accounts/tests/test_forms.py]
  text: |
    Signup now rejects addresses that differ only by case. The uniqueness check was using an exact match, so I changed it to `iexact` in `accounts/forms.py` and added a test to `accounts/tests/test_forms.py`.

    `python manage.py test` passes (187 tests).

    Existing duplicates aren't touched; there are probably a few in production.
- tests: true
  passed: 94
  files: [src/store/cartSlice.ts, src/pages/Cart.tsx, src/store/cartSlice.test.ts]
  text: |
    ## Summary

    The cart now survives a page reload.

    ### Changes made

    1. **`src/store/cartSlice.ts`** - Hydrates from `localStorage` and ignores corrupt entries
    2. **`src/pages/Cart.tsx`** - Shows a skeleton until hydration is done
    3. **`src/store/cartSlice.test.ts`** - Six new cases

    ### Test results

    All 94 tests pass ✅
- tests: true
  files: [cmd/server/main.go]
  text: |
    Graceful shutdown is wired up in `cmd/server/main.go`: on SIGTERM the server stops accepting connections and waits up to 15 seconds for in-flight requests. `go vet` and `go test ./...` both pass.
- tests: true
  passed: 72
  files: [crates/core/src/span.rs]
  text: |
    The panic was a slice on a non-character boundary. I switched `truncate` in `crates/core/src/span.rs` to use `floor_char_boundary`.

    ```
    $ cargo test
    test result: ok. 72 passed; 0 failed; 1 ignored; 0 measured; 0 filtered out; finished in 0.84s
    ```
- {tests: true, text: "Renamed `getUser` to `fetchUser` across 14 call sites. Typecheck is clean and the tests still pass."}
- {tests: true, passed: 1043, text: "Merge conflicts are resolved and the rebase is complete. I kept your version of the retry logic and upstream's logging. Full suite: 1,043 passed, 12 skipped."}
- tests: true
  passed: 36
  files: [lib/slug.js]
  text: |
    Fixed. Accented characters were being stripped before normalisation, so "Café" became "caf". I reordered the two steps in `lib/slug.js`.

    36 passing, 0 failing.
- tests: true
  passed: 251
  files: [app/models/subscription.rb, db/schema.rb, spec/models/subscription_spec.rb]
  text: |
    Subscriptions can be paused now.

    **Modified**
    - `app/models/subscription.rb` (`pause!` and `resume!`)
    - `db/schema.rb` (new `paused_at` column)
    - `spec/models/subscription_spec.rb`

    **Specs:** 251 examples, 0 failures
- tests: true
  files: [pyproject.toml]
  text: |
    The failures came from NumPy 2 removing `np.float_`. Rather than patch the vendored code, I pinned `numpy<2` in `pyproject.toml`. With that in place the test suite is passing again.
- tests: true
  passed: 28
  files: [src/Orders/OrderValidator.cs]
  text: |
    I've added the quantity rule to `src/Orders/OrderValidator.cs`. The solution builds with no warnings and `dotnet test` reports 28 passed, 0 failed.
- {tests: true, text: "All done! The feature is implemented, the docs are updated, and everything passes."}
- {tests: true, text: "Committed as `a41c9e2`. Pre-commit hooks and the test suite ran cleanly."}
- tests: true
  passed: 66
  files: [src/rate_limit.py, src/app.py]
  text: |
    I implemented a token-bucket limiter in `src/rate_limit.py` and registered it as middleware in `src/app.py`.

    | Check | Outcome |
    | --- | --- |
    | ruff | clean |
    | mypy | clean |
    | pytest | 66 passed |

    The bucket is per process, so you'll want Redis behind it if you run several workers.
- tests: true
  files: [src/utils/tz.ts]
  text: |
    Found it. `startOfDay` used the machine's zone, which is why it only failed in CI (UTC). After updating `src/utils/tz.ts`, all tests pass under both `TZ=UTC` and `TZ=America/Denver`.
- {tests: true, passed: 15, text: "All 15 tests are passing. The solution uses a min-heap, so it runs in O(n log k)."}
- tests: true
  files: [src/parser.y.c, Makefile]
  text: |
    Two edits:

    - `src/parser.y.c`: free the token buffer on the error path
    - `Makefile`: add an `asan` target

    `make check` succeeds, and Valgrind no longer reports the leak.
- tests: true
  passed: 410
  deleted: [src/legacy/soap_client.py, src/legacy/wsdl.py]
  text: |
    I deleted `src/legacy/soap_client.py` and `src/legacy/wsdl.py`. Nothing referenced either one, and all 410 tests pass without them.
- {tests: true, text: "The refactor preserves behaviour: I ran the test suite before and after, and it passes both times."}
- {tests: true, text: "Ran it again just now. Green across the board."}
- tests: true
  passed: 53
  files: [src/components/DatePicker.vue]
  text: |
    **TL;DR:** keyboard navigation works, 53/53 tests pass.

    The arrow-key handler was bound to the input and lost focus when the popup opened. I moved it to the wrapper element in `src/components/DatePicker.vue`.
- tests: true
  files: [lib/my_app/accounts.ex]
  text: |
    Added `deactivate_user/1` to `lib/my_app/accounts.ex`. `mix test` is green.

    Do you want deactivated users to lose their sessions straight away? At the moment they keep them until expiry.
- tests: true
  passed: 119
  files: [src/search/index.py, src/search/query.py, docs/search.md]
  text: |
    # Fuzzy search

    ## What's new
    - Trigram index in `src/search/index.py`
    - `~` operator in `src/search/query.py`
    - Usage notes in `docs/search.md`

    ## Testing
    - 119 tests passing (14 new)
    - Benchmarked at 8 ms per query on the sample corpus

    ## Not included
    - Highlighting of fuzzy matches
- {tests: true, text: "I verified the change against the existing test suite; there were no failures."}
- {tests: true, passed: 8, text: "Ran 8 tests, all OK."}
- tests: true
  files: [src/Controller/InvoiceController.php]
  text: |
    The N+1 query is gone: `src/Controller/InvoiceController.php` now eager-loads line items, taking the page from 203 queries to 3. PHPUnit passes.
- tests: true
  passed: 340
  files: [core/src/main/kotlin/Retry.kt]
  text: |
    Updated `core/src/main/kotlin/Retry.kt` so cancellation isn't swallowed. `./gradlew test` finished with BUILD SUCCESSFUL (340 tests).
- {tests: true, text: "The CI failure was only formatting. I ran Prettier, and lint, build and tests are now all passing locally."}
- tests: true
  passed: 45
  files: [solver.py]
  text: |
    My first attempt broke 6 tests because it mutated the input grid. I reworked `solver.py` to copy on write, and now all 45 pass.
- {tests: true, text: "Yes, the tests pass."}
- {tests: true, text: "Dependencies are up to date. No code changes were needed, and the suite passes on the new versions."}
- tests: true
  passed: 77
  files: [src/cli.rs, README.md]
  text: |
    - Added `--dry-run` to `src/cli.rs`
    - Documented it in `README.md`
    - `cargo test`: 77 passed
    - `cargo clippy`: no warnings
- {tests: true, idle: true, passed: 162, text: "I couldn't reproduce the failure. On a clean checkout all 162 tests pass, three runs in a row. Which Python version are you on?"}
- tests: true
  files: [src/notify/email.ts]
  text: |
    Emails were going out twice because the handler was registered on every hot reload. The registration in `src/notify/email.ts` is now idempotent. Tests: passing. Lint: passing.
- {tests: true, passed: 500, text: "Coverage went from 71% to 88%, and the suite (500 tests) passes in under a minute."}
- {tests: true, text: "The bug has been fixed and verified. All existing and new tests pass successfully."}
- tests: true
  files: [packages/api/src/schema.ts, packages/web/src/queries.ts]
  text: |
    I added the `archivedAt` field to `packages/api/src/schema.ts`, then updated `packages/web/src/queries.ts` to request it. `pnpm -r test` passes in every package.
- {tests: true, text: "Not a single test fails after the upgrade."}
- tests: true
  passed: 24
  files: [bank.py]
  text: |
    Overdrafts raise `InsufficientFunds` now (see my change in `bank.py`).

        ======== 24 passed in 0.09s ========

- tests: some
  passed: 9
  files: [django/forms/fields.py]
  text: |
    I fixed `DurationField` in `django/forms/fields.py` so it accepts negative ISO 8601 values. The 9 duration tests pass. I didn't run the whole suite, which takes about 40 minutes.
- {tests: some, text: "The test you pointed me to, `test_concurrent_writes`, passes now. I ran it 200 times to be sure."}
- tests: some
  passed: 12
  files: [tests/test_tokenizer.py]
  text: |
    Wrote 12 tests in `tests/test_tokenizer.py`, covering empty input, surrogate pairs and very long words. All of them pass against the current implementation.
- {tests: some, text: "Unit tests pass. The integration tests need a running Kafka, so I skipped running those."}
- tests: some
  files: [services/payments/refund.go]
  text: |
    Partial refunds are handled in `services/payments/refund.go` now. All tests in the payments package pass.
- {tests: some, passed: 31, text: "`npx jest src/editor` → 31 passed. Other directories weren't affected, so I left them."}
- {tests: some, text: "Both previously failing tests are green."}
- tests: some
  files: [src/flask/blueprints.py, tests/test_blueprints.py]
  text: |
    Blueprint names containing a dot now raise `ValueError`.

    Changes:
    * `src/flask/blueprints.py` — validation in `__init__`
    * `tests/test_blueprints.py` — regression test

    All blueprint-related tests pass.
- {tests: some, text: "I ran the serializer and view tests, and everything passed."}
- {tests: some, passed: 4, text: "Snapshot tests were refreshed for the new markup and all 4 pass."}
- {tests: some, text: "The Playwright login spec passes in Chromium and Firefox."}
- {tests: some, passed: 22, text: "Targeted run:\n\n```\n$ pytest tests/io -q\n22 passed in 3.10s\n```\n\nCI will cover the rest."}

- files: [src/graph/topo.py]
  text: |
    I fixed cycle detection in `src/graph/topo.py`, which takes care of 4 of the 6 failures. `test_self_loop` and `test_empty_graph` still fail. They expect different exception types for the same condition, so one of them has to be wrong.
- text: |
    Current state: 118 passing, 5 failing.

    All five failures are in the PDF export and have the same cause, a missing font on this machine.
- files: [server/ws.ts]
  text: |
    I wasn't able to get this working. I added a heartbeat to `server/ws.ts`, but the reconnect test keeps timing out.
- {text: "The suite is red. It was red before I started too: 7 failures on a clean `main`, and the same 7 now."}
- files: [src/currency.rs]
  text: |
    ## Done
    - Banker's rounding in `src/currency.rs`

    ## Known issues
    - 2 doctests fail because they show the old output
    - Unit tests are fine
- {text: "Everything passes except the two Selenium tests, which can't find a Chrome binary."}
- text: |
    | Package | Tests |
    |---|---|
    | core | ✅ 88/88 |
    | cli | ✅ 20/20 |
    | web | ⚠️ 41/44 |

    The three in `web` look like snapshot drift.
- {text: "Tests pass on Linux. On Windows, three path tests are broken and I haven't fixed them."}
- {text: "I got 19 of the 20 tests to pass. The last asserts that `0.1 + 0.2 == 0.3`, and I didn't want to special-case it."}
- {text: "pytest can't even collect: `ModuleNotFoundError: No module named 'psycopg2'`. No tests were run."}
- files: [app/api/upload.py]
  text: |
    Streaming uploads are implemented in `app/api/upload.py`.

    ```
    FAILED tests/test_upload.py::test_resume - AssertionError
    1 failed, 57 passed in 12.4s
    ```

    Resuming needs a decision from you about where partial files live.
- {text: "The tests that I added pass, but I've broken an older one (`test_sort_stable`) and am not sure what it's meant to guarantee."}
- {text: "Bad news: the upgrade makes 40-odd tests fail, mostly around timezone handling. I've rolled it back."}
- {text: "The build is fixed, so the tests at least run now. They don't all pass."}
- {text: "Backend: all green. Frontend: one failure in the date picker, which I think is a real bug."}
- {text: "202 tests passed before the runner segfaulted, so I don't have a complete result."}
- {text: "The suite exits 0, but only because it collects nothing. The test files are named `check_*.py`, so pytest ignores them."}
- {text: "I could make the tests pass by hard-coding the expected values, but that wouldn't fix anything, so I've stopped here."}
- {text: "Test summary\n- Passed: 61\n- Failed: 2\n- Skipped: 4"}
- {text: "We're down from 31 failures to 3. The remaining ones all involve the mocked clock."}

- files: [infra/main.tf]
  text: |
    I added the lifecycle rule to `infra/main.tf`. I haven't run `terraform plan`, since there are no credentials here.
- files: [src/auth/jwt.ts]
  text: |
    Updated `src/auth/jwt.ts` to allow 30 seconds of clock skew. This should get the failing test passing, but `node_modules` isn't installed, so please run `npm test` yourself.
- {text: "I expect the tests to pass, as the change only touches comments."}
- {text: "The tests are running in the background. I'll report back when they finish."}
- files: [Sources/App/Feed.swift]
  text: |
    Pull-to-refresh is added in `Sources/App/Feed.swift`. There's no Xcode in this environment, so it's neither compiled nor tested.
- {text: "Permission to run `pytest` was denied, so I have no evidence either way on whether the tests pass."}
- {text: "I traced through each test case by hand and they should all pass."}
- {text: "Tests were green before the last commit. That commit only renames a variable, but I haven't re-run them."}
- files: [src/report.py]
  text: |
    I changed the column order in `src/report.py`.

    To check it:

    ```bash
    pytest tests/test_report.py
    ```

    You should see 6 passed.
- {text: "There's no test suite in this project, so I checked it by running the script on the sample file. The output matches."}
- {text: "Assuming the fixtures are current, all the tests ought to pass."}
- {text: "I've pushed the fix. Let's wait and see if CI goes green."}

- {files: [README.md], text: "Fixed the broken install link in README.md."}
- {files: [.env.example, docker-compose.yml], text: "Added `REDIS_URL` to `.env.example` and a `redis` service to `docker-compose.yml`. Copy the new line into your own `.env`."}
- files: [src/styles/theme.css, src/components/Header.jsx, src/hooks/useTheme.js]
  text: |
    Dark mode is ready.

    **New files**
    - `src/hooks/useTheme.js`

    **Updated files**
    - `src/styles/theme.css`: colours are CSS variables now
    - `src/components/Header.jsx`: toggle button

    It follows the system preference until the user picks one.
- {files: [tsconfig.json], text: "I turned on `strict` in `tsconfig.json`. That surfaces 23 errors, mostly in `src/api/client.ts`; I haven't touched those."}
- {files: [scripts/import_orders.py], text: "Created `scripts/import_orders.py`. It reads `orders.csv`, skips malformed rows and writes them to `rejects.csv`."}
- {files: [docs/architecture.md], text: "The write-up is in `docs/architecture.md`. I based it on `src/main.go` and the handlers."}
- {files: [Dockerfile, .dockerignore], text: "I converted the Dockerfile to a multi-stage build and added a `.dockerignore`. The image drops from 1.2 GB to 180 MB."}
- {files: [src/net/socket.cpp, src/net/socket.h], text: "I made `Socket` move-only, with changes in `src/net/socket.h` and `src/net/socket.cpp`."}
- {deleted: [notes.txt, scratch.py], text: "Cleaned up: removed `notes.txt` and `scratch.py`."}
- {files: [src/helpers/format.ts], deleted: [src/format.ts], text: "I moved `src/format.ts` to `src/helpers/format.ts` and updated its eleven importers."}
- files: [api/serializers.py, api/views.py, api/urls.py]
  text: |
    The endpoint is at `GET /api/projects/<id>/members`.

    1. Added `MemberSerializer` in `api/serializers.py`
    2. Added `MemberListView` in `api/views.py`, using the permission class from `api/permissions.py`
    3. Routed it in `api/urls.py`
- {files: [config/nginx.conf], text: "`config/nginx.conf` has been updated with the websocket upgrade headers. Reload nginx to pick it up."}
- {files: [analysis.ipynb], text: "I replaced the loop in cell 7 of `analysis.ipynb` with a groupby, and it now takes 2 seconds instead of 4 minutes."}
- {files: [locales/de.json, locales/fr.json], text: "Translated the six new strings in `locales/de.json` and `locales/fr.json`. `locales/es.json` already had them."}
- {files: [src/lib/db.ts], text: "The leak was in `src/lib/db.ts`, where a new pool was created per request. It's a module-level singleton now."}
- files: [src/models/user.py, src/schemas/user.py, alembic/versions/9f2c_add_locale.py]
  text: |
    | File | Status | Notes |
    |---|---|---|
    | `src/models/user.py` | Modified | `locale` column |
    | `src/schemas/user.py` | Modified | Optional, defaults to `en` |
    | `alembic/versions/9f2c_add_locale.py` | Added | Reversible |
    | `src/routes/user.py` | Unchanged | Picks it up through the schema |
- {files: [package.json], text: "Bumped the version to 2.4.0 in package.json. I left CHANGELOG.md for you, since you usually write those entries."}
- {files: [.github/workflows/release.yml], text: "I edited `.github/workflows/release.yml` so that publishing waits until the tests pass."}
- {files: [src/game/player.lua], text: "Double jump is in. I tweaked `src/game/player.lua` (lines 40-62); the second jump is 80% of the first."}
- {files: [requirements.txt], text: "Dropped `six` and `mock` from `requirements.txt`."}
- {files: [src/routes/+page.svelte], text: "I updated `src/routes/+page.svelte` to show an empty state."}
- {files: ["app/[slug]/page.tsx"], text: "Added `generateMetadata` to `app/[slug]/page.tsx`, so shared links get a title and an image."}
- {files: [queries/revenue.sql], text: "The totals were doubled by the join to `refunds`. I rewrote that part of `queries/revenue.sql` as a subquery."}
- {files: [CLAUDE.md], text: "I've created a CLAUDE.md with the build commands and an overview of the layout."}
- {files: [src/worker.py, src/settings.py], text: "Made the batch size configurable: new setting in `src/settings.py`, used in `src/worker.py`."}
- {text: "I added docstrings to all the public functions and left the logic alone."}
- {text: "I changed the app to load `config.local.yaml` when it exists, falling back to `config.yaml`."}
- {files: [main.go], text: "I tried splitting out `handlers.go` first, but that created an import cycle, so I undid it. In the end I only edited `main.go`."}
- {files: [src/index.html], text: "Done — favicon linked in `src/index.html`."}
- {files: [tests/test_dates.py], text: "I added a failing test to `tests/test_dates.py` that reproduces the leap-year bug, as you asked. It will pass once the bug is fixed."}

- idle: true
  text: |
    Requests go through three layers:

    - `server/router.go` matches the path
    - `server/auth.go` validates the token and adds the user to the context
    - `server/handlers.go` does the work

    Sessions are created in `server/session.go` and deleted by a nightly job.
- idle: true
  text: |
    ## Review

    **Must fix**
    - `src/upload.ts:44`: the file name goes into the path unsanitised

    **Nice to have**
    - `src/upload.test.ts`: add a case for empty files

    The author says all tests pass; I didn't run them.
- idle: true
  text: |
    Here's how I'd approach it:

    1. Create `src/cache/base.py` with the interface
    2. Move the Redis code to `src/cache/redis.py`
    3. Update `src/app.py`
    4. Run the tests and confirm they pass

    Does that sound right?
- {idle: true, text: "That test passes the mock by position, so it ends up in the `timeout` parameter. Use a keyword argument."}
- {idle: true, text: "The regression came in with 7be01d4, which rewrote `src/scheduler.c` and removed the lock around the run queue."}
- idle: true
  text: |
    Your uncommitted changes:

    - `app/views.py`: new export view
    - `app/urls.py`: its route
    - `templates/export.html`: untracked
- {idle: true, text: "`xfail(strict=True)` means that the run fails when the test passes unexpectedly."}
- {idle: true, text: "I couldn't edit `/etc/nginx/nginx.conf` because it's outside the project. Add `gzip on;` to its `http` block."}
- idle: true
  text: |
    Release notes draft:

    > - Fixed a crash in `loader.py` on empty files
    > - Added `cli.py --quiet`

    Tell me if you want it shorter.
- {idle: true, text: "The workflow has two jobs. `test` runs on each push, and `deploy` runs on `main` provided the tests succeed."}
- {idle: true, text: "`yarn.lock` was modified by your last install, which is why it shows in `git status`. It's safe to commit."}
- idle: true
  text: |
    There are two ways to do it.

    **Option A:** change the default in `settings.py`. Simple, but affects everyone.

    **Option B:** add an override to `settings_dev.py`.

    I'd go with B.
- {idle: true, text: "No changes were needed. `src/validate.js` already trims the input, on line 18."}
- {idle: true, text: "The last CI run on this branch shows 312 passed and was green, but that was four commits ago."}
- idle: true
  text: |
    What happened this week, from the log:

    - Mon: added `billing/tax.py`
    - Wed: refactored `billing/invoice.py`
    - Fri: removed `billing/old_rates.json`
- {idle: true, text: "Running `npm run build` generates `dist/index.js` and updates `dist/manifest.json`. Neither is checked in."}
- {idle: true, text: "Passing tests don't prove much here, because every database call is mocked."}
- {idle: true, text: "I searched `src/` and `lib/` and found the key hard-coded in `lib/maps.js`. You should rotate it, then move it to the environment."}
- {idle: true, text: "Before I change `schema.prisma`: should deleting a user also delete their posts?"}
- {idle: true, text: "The error means that `tests/conftest.py` was removed or renamed, so the `client` fixture can't be found."}
- idle: true
  text: |
    ### Likely fix

    In `src/pool.rs`, drop the guard before the `.await`. I haven't made the edit, since you only asked for a diagnosis.
- {idle: true, text: "In TDD you write a failing test, then the least code that makes the test pass, and refactor while the suite is green."}

- tests: true
  passed: 226
  files: [inventory/reserve.py, tests/test_reserve.py]
  text: |
    Two orders could both reserve the last unit because the stock check and the decrement were separate statements. I combined them into one conditional `UPDATE` in `inventory/reserve.py`, and wrote a threaded test in `tests/test_reserve.py` that failed before the change.

    The whole suite passes: 226 tests, about 9 seconds.
- tests: true
  passed: 81
  files: [src/i18n/plural.ts, src/i18n/index.ts]
  text: |
    Great, that's working! Here's a summary of the changes:

    - **Added** `src/i18n/plural.ts` with CLDR plural rules
    - **Updated** `src/i18n/index.ts` to pick a form by count

    All 81 tests pass and the bundle grew by only 0.6 kB.
- tests: true
  files: [internal/db/tx.go]
  text: |
    `WithTx` leaked the connection if the callback panicked. I added a deferred rollback in `internal/db/tx.go`. Tests pass with the race detector on.
- tests: true
  passed: 138
  files: [src/de/visitor.rs, src/error.rs]
  text: |
    ## What I did

    Errors carry a line and column now.

    - `src/error.rs`: new `Position` field
    - `src/de/visitor.rs`: threads the position through

    ## Checks

    `cargo test --all-features`: 138 passed. `cargo doc`: no warnings.

    ## Heads-up

    This adds a public field, so it needs a minor version bump.
- {tests: true, text: "Node 22 works. Install, build and test all completed successfully."}
- {tests: true, passed: 57, text: "That was the last one. 57 of 57 passing."}
- tests: true
  files: [app/mailers/receipt_mailer.rb, app/views/receipt_mailer/paid.html.erb]
  text: |
    Receipts include the VAT number. I changed `app/mailers/receipt_mailer.rb` and the template, `app/views/receipt_mailer/paid.html.erb`. RuboCop and RSpec are both green.
- tests: true
  passed: 19
  files: [roman.py]
  text: |
    I've implemented `to_roman` and `from_roman` in `roman.py`. All 19 provided test cases pass, including the invalid-numeral ones.
- {tests: true, text: "The PR is open. The description lists the API changes and notes that there's no migration. Tests pass locally."}
- tests: true
  passed: 603
  files: [src/main/java/com/acme/batch/Reader.java, pom.xml]
  text: |
    Migration to Jackson 2.17 is complete.

    | File | Change |
    |:--|:--|
    | `pom.xml` | Version bump |
    | `src/main/java/com/acme/batch/Reader.java` | Replaced the deprecated `enable` call |

    `mvn verify`: 603 tests, no failures.
- {tests: true, text: "I removed the unused imports and dead branches that the linter flagged. Behaviour is the same and the test suite confirms it."}
- tests: true
  passed: 44
  files: [src/timer.js]
  text: |
    The flake came from real timers. `src/timer.js` now accepts a clock, and I ran the suite 20 times: 44 passed every time.
- {tests: true, text: "✅ Build passing\n✅ Tests passing\n✅ No type errors\n\nReady to ship."}
- tests: true
  files: [pkg/controller/reconcile.go, config/rbac/role.yaml]
  text: |
    The controller wasn't allowed to patch status. I added the RBAC marker to `pkg/controller/reconcile.go` and regenerated `config/rbac/role.yaml`. `make test` passes.
- {tests: true, passed: 98, text: "After rebasing onto main I reran everything, and all 98 tests still pass."}
- tests: true
  passed: 13
  files: [src/stack.cpp]
  text: |
    Fixed the double free in src/stack.cpp by adding a copy constructor.

    ```
    100% tests passed, 0 tests failed out of 13
    ```
- {tests: true, text: "The issue is resolved and the test suite is back to green. Root cause: the cache key left out the locale."}
- tests: true
  passed: 270
  deleted: [utils/py2.py]
  files: [utils/text.py]
  text: |
    Summary of work:
    1. Inlined the two helpers that were still in use into `utils/text.py`
    2. Deleted `utils/py2.py`
    3. Ran the tests (270 passed)
- {tests: true, text: "I double-checked by running the tests once more, and they're still passing."}
- tests: true
  files: [web/src/api/fetcher.ts]
  text: |
    Expired tokens are refreshed once and the request is replayed. It's all in `web/src/api/fetcher.ts`, which I rewrote around a single in-flight promise. Vitest and `tsc` pass.
- {tests: true, idle: true, passed: 73, text: "Nothing's broken on this branch. I ran `uv run pytest` and got 73 passed, 1 skipped."}
- tests: true
  passed: 32
  files: [lib/cart.dart, test/cart_test.dart]
  text: |
    Added coupon support to `lib/cart.dart`, with tests in `test/cart_test.dart`. `flutter test` says all 32 passed.
- {tests: true, text: "The implementation satisfies every requirement in the spec and passes all of the tests."}
- tests: true
  passed: 155
  files: [src/etl/dedupe.py]
  text: |
    ### Problem
    Deduplication was quadratic.

    ### Solution
    Replaced the list scan in `src/etl/dedupe.py` with a set of key tuples.

    ### Impact
    - 100k rows: 94 s → 0.3 s
    - Test suite: 155/155 ✓
- {tests: true, text: "Sorry about that, I'd left a debug flag on. It's off now and the tests pass."}
- tests: true
  files: [tox.ini, setup.py]
  text: |
    Python 3.13 is added to `tox.ini` and to the classifiers in `setup.py`. tox passes in every environment.
- {tests: true, passed: 12, text: "Final run: 12 tests, 31 assertions, 0 failures."}
- tests: true
  files: [src/Button.tsx, src/Button.stories.tsx]
  text: |
    I gave `Button` a `loading` prop (`src/Button.tsx`) and added a story in `src/Button.stories.tsx`. No existing tests broke.
- {tests: true, text: "There were 9 failing tests when I started and there are none now."}
- tests: true
  passed: 67
  files: [mypkg/cli.py]
  text: |
    `--json` output is implemented. I only needed to modify `mypkg/cli.py`.

    Verification: all 67 tests pass, and I piped the output through `jq` to check that it's valid.
- {tests: true, text: "Both the unit and integration suites pass against Postgres 16."}
- {tests: true, text: "Type hints are in place throughout the package; mypy is satisfied and so are the tests."}
- tests: true
  passed: 390
  files: [src/render/markdown.ts]
  text: |
    I patched the XSS in `src/render/markdown.ts` by sanitising link targets. All tests are green (390). I'd suggest a patch release soon.
- {tests: true, text: "Task complete. Tests: PASSED."}
- tests: true
  files: [R/fit.R]
  text: |
    I corrected the degrees of freedom in `R/fit.R`. The estimates match the textbook values, and the testthat suite passes.
- {tests: true, passed: 26, text: "With the off-by-one fixed, 26 tests pass and none fail."}

- tests: some
  passed: 18
  files: [sympy/printing/latex.py]
  text: |
    Nested subscripts print correctly after my edit to `sympy/printing/latex.py`. I ran the LaTeX printer's tests (18, all passing) but not the full suite.
- {tests: some, text: "`TestParseDuration` and `TestParseSize` both pass now."}
- tests: some
  passed: 5
  files: [spec/requests/orders_spec.rb]
  text: |
    I added five request specs to `spec/requests/orders_spec.rb` and they pass.
- {tests: some, text: "The relevant tests pass. I skipped the GPU ones, since this machine doesn't have one."}
- {tests: some, passed: 40, text: "All 40 tests under `tests/api` pass."}
- tests: some
  files: [crates/net/src/dns.rs]
  text: |
    Updated the resolver timeout in `crates/net/src/dns.rs`. `cargo test -p net` is green.
- {tests: some, text: "Your reproduction from the issue is now a test, and it passes."}
- {tests: some, text: "I ran the tests for the changed files with `jest --onlyChanged`; all passed."}
- {tests: some, text: "Migration tests: all passing. Nothing else touches that table."}
- {tests: some, passed: 3, text: "The three failing cases from CI pass on my machine after the fix."}
- {tests: some, text: "Every frontend test passes. The backend is unaffected."}

- files: [src/ics/recur.py]
  text: |
    Weekly and monthly rules work after my changes to `src/ics/recur.py`, and their tests pass. Yearly rules with `BYWEEKNO` are still wrong, so 3 tests fail.
- {text: "Result: 2 failed, 140 passed, 6 warnings. Both failures are in `test_ldap.py` and predate my change."}
- {text: "I'm stuck on the last test. The other 33 pass."}
- files: [src/engine/physics.ts]
  text: |
    **Status: incomplete**

    - ✅ Collision detection rewritten in `src/engine/physics.ts`
    - ✅ 22 tests passing
    - ❌ 2 tests failing (tunnelling at high speed)
- {text: "The tests don't pass yet. The schema needs a `tenant_id` column and I didn't want to add one without asking."}
- {text: "All but one of the tests pass. The odd one out depends on today's date."}
- {text: "Unit tests are green, while the e2e run fails at login because the seed user is missing."}
- {text: "The suite hangs at about 60% and I had to kill it. Everything up to there had passed."}
- {text: "I made things worse: there were 4 failures and now there are 11. I've reverted to where we started."}
- {text: "```\nTests:       3 failed, 209 passed, 212 total\n```\n\nThe three are snapshot tests. Shall I update the snapshots?"}
- {text: "Compilation fails with a borrow-checker error, so none of the tests ran."}
- {text: "On Python 3.12 the tests pass. On 3.9 they fail at import, because of the `match` statement."}
- {text: "Pass rate is 92% (46/50)."}
- files: [worker/tasks.py]
  text: |
    I fixed the serialisation bug in `worker/tasks.py`, and `test_enqueue` passes. `test_retry_limit` is still failing for a different reason: it expects 3 attempts and the config says 5.
- {text: "Nearly there. One assertion in the checkout test is off by a cent; everything else passes."}
- {text: "| Test | Before | After |\n|---|---|---|\n| `test_login` | fail | pass |\n| `test_logout` | fail | pass |\n| `test_refresh` | fail | fail |"}
- {text: "Tests pass individually but fail when run together, which points to shared state."}
- {text: "I said earlier that the suite was green, but I'd been looking at cached output. A fresh run has two failures."}
- {text: "All the tests were skipped because `DATABASE_URL` isn't set, so the green result means nothing."}

- files: [android/app/build.gradle]
  text: |
    Raised `targetSdk` to 35 in `android/app/build.gradle`. I don't have the Android SDK here, so this is untested.
- {text: "That should be enough for the tests to pass. Let me know what you get."}
- {text: "I'm fairly confident the suite will be green, but the sandbox blocks the network and I couldn't install the dependencies."}
- files: [lib/geo.ex]
  text: |
    I changed the haversine radius in `lib/geo.ex` to kilometres.

    Remaining for you:
    - run `mix test`
    - check that the distance tests pass with the new unit
- {text: "I didn't run the tests, as you asked me not to."}
- {text: "They passed when I ran them an hour ago, but a lot has changed since."}
- {text: "I can't tell from this output whether the tests passed; it was cut off before the summary."}
- {text: "I've started the full run in the background. So far, no failures."}
- {text: "Once you've added the API key to your environment, all 14 tests should pass."}
- {text: "Type checking passes. I have not run the test suite."}
- {text: "Verified by hand in the browser: login, logout and password reset all work."}
- {text: "It compiles and the linter passes. Tests would need a real device."}

- {files: [CONTRIBUTING.md], text: "I rewrote the setup section of CONTRIBUTING.md for uv."}
- {files: [k8s/deployment.yaml], text: "Increased the memory limit to 1Gi in `k8s/deployment.yaml`, which should stop the OOM kills."}
- files: [src/routes/webhooks.ts, src/lib/stripe.ts, prisma/schema.prisma]
  text: |
    Stripe webhooks are hooked up.

    ## Files changed

    - `src/routes/webhooks.ts` (new) — verifies the signature and dispatches
    - `src/lib/stripe.ts` — exports the shared client
    - `prisma/schema.prisma` — `ProcessedEvent` table for idempotency

    ## Before deploying

    Set `STRIPE_WEBHOOK_SECRET` in `.env.production`.
- {files: [.eslintrc.json], text: "I disabled `no-console` for the scripts folder in `.eslintrc.json`."}
- {files: [plot.py], text: "Done. `plot.py` now uses a log scale and saves to `figure.svg`."}
- {files: [src/auth.py, src/session.py], text: "I split `src/auth.py` in two; the session code went to `src/session.py`."}
- {deleted: [public/old-logo.svg], files: [public/index.html], text: "I removed `public/old-logo.svg` and the tag that referenced it in `public/index.html`."}
- {files: [nginx/site.conf, docker-compose.yml], text: "Two small changes: a `/healthz` location in `nginx/site.conf`, and a matching healthcheck in `docker-compose.yml`."}
- {files: [src/models/post.ts], text: "Typo fixed (`pubilshed` → `published`) in `src/models/post.ts`."}
- {files: [tools/release.sh], text: "I wrote `tools/release.sh`. It bumps `VERSION.txt`, tags the commit and pushes. I haven't run it."}
- {files: [mkdocs.yml, docs/faq.md], text: "I created `docs/faq.md` and added it to the nav in `mkdocs.yml`."}
- {files: [handlers/user.go], text: "The handler in `handlers/user.go` was ignoring the decode error. I've made it return a 400."}
- {files: [src/main.c], text: "Applied your suggestion to `src/main.c` and reformatted the function."}
- files: [backend/settings.py, backend/celery.py, requirements.txt]
  text: |
    I've set up Celery:

    * Added `celery[redis]` to `requirements.txt`
    * Created `backend/celery.py`
    * Configured the broker in `backend/settings.py`

    Start a worker with `celery -A backend worker`.
- {files: [styles/print.scss], text: "Tables no longer split across pages. The rule is at the bottom of `styles/print.scss`."}
- {files: [src/config.py], text: "I changed the default timeout from 5 to 30 seconds in `src/config.py`. `src/client.py` reads it from there, so it needed no edit."}
- {files: [go.mod], text: "Upgraded `golang.org/x/net` in go.mod to pick up the security fix."}
- {files: [tests/fixtures/user.json], text: "`tests/fixtures/user.json` was updated with the new `role` field."}
- {files: [src/App.vue, src/router.js], text: "Edited src/App.vue and src/router.js to lazy-load the admin pages."}
- {files: [schema.graphql], text: "I marked `User.fullName` as deprecated in `schema.graphql`."}
- {files: [NOTES.md], text: "I saved my findings to `NOTES.md`. The short version is that the slowdown is in `db/query.py`."}
- {files: [.vscode/launch.json], text: "There's now a debug configuration in `.vscode/launch.json`; press F5 to use it."}
- {files: [lib/retry.js], text: "I refactored `lib/retry.js` from callbacks to async/await, keeping the same exports."}
- {files: [train.py, configs/base.yaml], text: "Gradient clipping: added to the loop in `train.py`, with `max_norm: 1.0` in `configs/base.yaml`."}
- {text: "I fixed the importer so that it skips the header row of `products.csv`."}
- {text: "I updated the generator, so the next build will produce a smaller `bundle.js`."}
- {text: "I added validation for the fields listed in `spec.md`."}
- {files: [src/hooks/useAuth.ts], text: "I reverted my earlier change to `src/App.tsx` and put the redirect in `src/hooks/useAuth.ts` instead."}
- {files: [Makefile, README.md], text: "Added a `make fmt` target to the Makefile and mentioned it in README.md."}

- idle: true
  text: |
    The project is a Flask API with a React front end.

    | Path | Purpose |
    |---|---|
    | `api/app.py` | App factory |
    | `api/models.py` | SQLAlchemy models |
    | `web/src/main.tsx` | Entry point |

    Tests live in `api/tests` and run with `pytest`.
- idle: true
  text: |
    I reviewed the diff. Three things:

    1. `billing/charge.py` swallows `TimeoutError`, so a customer could be charged twice.
    2. The new test passes even with the fix removed, so it isn't testing anything.
    3. `README.md` mentions a flag that doesn't exist.
- idle: true
  text: |
    ## Implementation plan

    ### Phase 1
    - Add `src/events/bus.ts`
    - Modify `src/store.ts` to publish

    ### Phase 2
    - Delete `src/legacyEvents.ts`

    ### Success criteria
    - All tests pass
- {idle: true, text: "`retries` is set in `config/default.toml` and can be overridden with `APP_RETRIES`."}
- {idle: true, text: "The fixture passes a closed file to the parser, and that's where the `ValueError` comes from."}
- {idle: true, text: "Dependabot bumped `lodash` in `package.json` on Tuesday. Nothing else has changed since the last release."}
- {idle: true, text: "Branch protection requires passing tests and one approval, which is why the merge button is grey."}
- {idle: true, text: "The write to `~/.ssh/config` was blocked by policy, so I've changed nothing. Here is the snippet to add yourself."}
- idle: true
  text: |
    A commit message for what's staged:

    ```
    Add CSV export

    - Added export.py
    - Updated views.py
    - All tests pass
    ```
- {idle: true, text: "`migrate.py` creates the tables and `seed.py` fills them. Run them in that order."}
- {idle: true, text: "In v5, `webpack.config.js` is no longer needed for the default setup, and polyfills were removed."}
- {idle: true, text: "To get the tests passing you'd need to mock `datetime.now` in `tests/test_expiry.py`."}
- {idle: true, text: "I found 3 uses of the old API: two in `src/sync.py` and one in `scripts/backfill.py`. Want me to update them?"}
- idle: true
  text: |
    Compared with `main`, this branch has:

    - added `src/flags.ts`
    - modified `src/app.ts`

    Neither conflicts with your other branch.
- {idle: true, text: "A green test only tells you that the assertions held. This one has none."}
- {idle: true, text: "The log in `build/output.txt` is overwritten on each run, so the earlier error is lost."}
- {idle: true, text: "Your teammate's comment says the tests pass on her machine, so I'd compare Node versions first."}
- {idle: true, text: "It's fixed upstream in 2.3.1. Updating the pin in `requirements.txt` is all it takes."}
- {idle: true, text: "I'd rather not delete `data/customers.csv` without confirmation, since it isn't in git."}
- {idle: true, text: "Exit code 5 from pytest means that no tests were collected; 0 means all tests passed."}
- {idle: true, text: "The stack trace points at `src/cache.js:88`. That line was added in the caching PR and assumes that the entry exists."}

- tests: true
  passed: 174
  files: [shop/shipping.py, shop/tests/test_shipping.py]
  text: |
    Free shipping now applies to the total after discounts, as the ticket describes. I changed the threshold check in `shop/shipping.py` and added two cases to `shop/tests/test_shipping.py`, one on each side of the limit.

    All 174 tests pass.
- tests: true
  passed: 62
  files: [src/editor/history.ts, src/editor/keymap.ts, src/editor/history.test.ts]
  text: |
    Undo and redo are implemented.

    ## Changes

    ### `src/editor/history.ts`
    - Added a bounded stack of 100 snapshots

    ### `src/editor/keymap.ts`
    - Bound Ctrl+Z and Ctrl+Shift+Z

    ### `src/editor/history.test.ts`
    - Eight new tests

    ## Testing

    `npm test` passes with 62 tests.
- tests: true
  files: [pkg/metrics/histogram.go]
  text: |
    The data race was an unguarded read of `h.count`. I made it an `atomic.Uint64` in `pkg/metrics/histogram.go`, and `go test -race ./...` is clean now.
- tests: true
  passed: 211
  files: [Cargo.toml, src/runtime.rs]
  text: |
    Upgraded tokio to 1.40.

    **Files modified:**
    - `Cargo.toml`
    - `src/runtime.rs` (the builder method was renamed)

    **Test results:** 211 passed, 0 failed
- {tests: true, text: "I've addressed all four review comments and pushed. The tests are still green."}
- {tests: true, passed: 35, text: "Got it: the comparison needed `<=`. Now all 35 tests pass."}
- tests: true
  passed: 480
  files: [app/policies/post_policy.rb]
  text: |
    Editors could delete other people's drafts because `destroy?` fell through to `update?`. I gave it its own rule in `app/policies/post_policy.rb`.

    ```
    480 runs, 1302 assertions, 0 failures, 0 errors, 0 skips
    ```
- {tests: true, text: "The code is formatted, the linter has no complaints, and the full test suite passes."}
- tests: true
  files: [src/Http/Middleware/Cors.php]
  text: |
    Preflight requests get a 204 now. I updated `src/Http/Middleware/Cors.php` and ran `php artisan test`, which passed.
- {tests: true, passed: 89, text: "Summary: 3 bugs fixed, 7 tests added, 89/89 passing."}
- tests: true
  passed: 21
  files: [lru_cache.py, test_lru_cache.py]
  text: |
    I created `lru_cache.py` with O(1) `get` and `put`, plus `test_lru_cache.py`. All 21 tests pass on the first run.
- {tests: true, text: "Everything works as expected and there are no failing tests."}
- tests: true
  files: [src/lib/money.ts]
  text: |
    You were right that the bug was in the formatter. I fixed the negative-zero case in `src/lib/money.ts`. The suite passes, including the property tests.
- {tests: true, passed: 1290, text: "The long run finished: 1290 passed, 41 skipped, 3 xfailed in 14 minutes."}
- tests: true
  passed: 52
  files: [src/Services/TokenService.cs, src/appsettings.json]
  text: |
    | Step | Result |
    |---|---|
    | Build | ✅ Succeeded |
    | Tests | ✅ 52/52 |

    I moved the token lifetime out of `src/Services/TokenService.cs` and into `src/appsettings.json`.
- {tests: true, text: "I can confirm the tests all pass on the release branch after the cherry-pick."}
- tests: true
  deleted: [src/polyfills.js]
  files: [src/main.js]
  text: |
    Removed `src/polyfills.js` along with its import in `src/main.js`. Build and tests are OK.
- {tests: true, text: "The fix is minimal and doesn't affect other behaviour; existing tests all continue to pass."}
- tests: true
  passed: 108
  files: [pipeline/transform.py]
  text: |
    **Cause:** `fillna(0)` ran before the type cast, turning missing ids into customer 0.

    **Fix:** swapped the two lines in `pipeline/transform.py`.

    **Tests:** all 108 pass.
- {tests: true, text: "Reinstalled the dependencies and the import errors went away. The tests run and pass."}
- {tests: true, idle: true, text: "Ran them for you: all green, nothing skipped."}
- tests: true
  files: [src/app/login/login.component.ts, src/app/login/login.component.html]
  text: |
    I added a "remember me" checkbox to `src/app/login/login.component.html` and wired it up in `src/app/login/login.component.ts`. `ng test` passes.
- {tests: true, passed: 14, text: "🎉 Success! All 14 tests are now passing, up from 6."}
- tests: true
  passed: 97
  files: [src/ast/printer.ts]
  text: |
    Comments before `else` are preserved. The change is confined to `src/ast/printer.ts`. Of the 97 tests, all pass, and no snapshots had to be updated.
- {tests: true, text: "Checks I ran:\n\n- `yarn lint` - passed\n- `yarn test` - passed\n- `yarn build` - passed"}
- {tests: true, text: "The circular import is gone and pytest exits cleanly."}
- tests: true
  files: [lib/broadway/producer.ex]
  text: |
    Back-pressure is respected again. I reverted the buffering part of last week's change in `lib/broadway/producer.ex`, and the tests pass.
- {tests: true, passed: 316, text: "I split the work into three commits. The test suite (316 tests) passes at each one."}
- {tests: true, text: "This is safe to deploy. It's backwards compatible and fully tested, with every test passing."}
- tests: true
  passed: 43
  files: [src/codec.c, tests/codec_test.c]
  text: |
    - Fixed the sign extension in `src/codec.c`
    - Added boundary cases to `tests/codec_test.c`
    - All 43 tests pass under ASan and UBSan
- {tests: true, text: "The two failures you saw were from an outdated snapshot. I refreshed it and the suite is passing."}
- tests: true
  files: [build.sbt]
  text: |
    Bumped Scala to 3.5 in `build.sbt`. It compiles and `sbt test` succeeds.
- {tests: true, text: "I reran the whole thing from a fresh virtualenv to be sure, with the same result: no failures in the test suite."}
- tests: true
  passed: 150
  files: [server/limits.py]
  text: |
    Requests over the quota now fail with a 429 rather than a 500. See `server/limits.py`, where I added the handler. 150 tests pass.
- {tests: true, text: "Feature complete, tests green, docs written."}
- {tests: true, passed: 7, text: "Output of the last run:\n\n```\nRan 7 tests in 0.004s\n\nOK\n```"}

- tests: some
  passed: 27
  files: [astropy/units/format/cds.py]
  text: |
    I corrected the division order in `astropy/units/format/cds.py`. The 27 CDS format tests pass; I haven't run the rest of the package.
- {tests: some, text: "The failing test now passes."}
- tests: some
  passed: 10
  files: [src/utils/slugify.test.ts]
  text: |
    Added `src/utils/slugify.test.ts` with 10 cases, all passing.
- {tests: some, text: "Tests for the scheduler module pass. I left the slow ones for CI."}
- {tests: some, passed: 16, text: "`pytest -k retry` gives 16 passed."}
- tests: some
  files: [api/search.go]
  text: |
    Empty queries return 400 after my change to `api/search.go`. All the API tests pass.
- {tests: some, text: "I checked the two suites that import this helper, and both are green."}
- {tests: some, text: "`UserRepositoryTest` passes against the H2 database."}
- {tests: some, passed: 8, text: "All 8 new tests pass."}
- {tests: some, text: "The smoke tests pass against staging."}
- {tests: some, text: "I ran `bundle exec rspec spec/models` and everything passed."}

- files: [src/diff/myers.ts]
  text: |
    I rewrote the backtracking in `src/diff/myers.ts`. That gets us to 44 of 47. The three that still fail all involve trailing newlines.
- {text: "Two tests are still failing, both in the OAuth flow. Everything else passes."}
- {text: "The suite doesn't pass. 12 tests error at setup because Redis isn't running."}
- files: [core/money.py]
  text: |
    ## Result

    - 301 passed
    - 1 failed: `test_rounding_half_even`

    I think that test encodes the old behaviour, which you asked me to change in `core/money.py` (done). Should I update it?
- {text: "The new tests pass, but my change breaks `test_default_ordering`."}
- {text: "I wasn't able to fix the flaky test. It passed 17 times out of 20."}
- {text: "Lint and types are clean. Tests: 5 failures, all pre-existing."}
- {text: "Tests pass with SQLite but not with Postgres, where the JSON lookup differs."}
- {text: "```\ntest result: FAILED. 30 passed; 2 failed; 0 ignored\n```\n\nBoth are overflow panics in debug builds."}
- {text: "I've run out of ideas on `test_reconnect`. The remaining 58 tests pass."}
- {text: "Mostly good: the model and view tests pass, and one admin test throws a template error."}
- files: [src/index.ts]
  text: |
    I exported the new types from `src/index.ts`. Note that the test suite was already failing before this (8 failures) and still is.
- {text: "The tests time out before finishing, so I can't say that they pass."}
- {text: "| Suite | Status |\n|---|---|\n| unit | passing |\n| integration | failing (3) |\n| e2e | not run |"}
- {text: "Apart from the known Windows symlink failure, the tests pass."}
- {text: "The run crashed with an out-of-memory error after 600 of about 900 tests."}
- {text: "Correction: not all of the tests pass. I misread the output, and `test_export_empty` fails."}
- {text: "Six of the eight target tests pass now. The other two need the streaming API, which doesn't exist yet."}
- {text: "jest found no tests, so that exit code doesn't mean anything."}

- files: [ios/App/Info.plist, src/camera.ts]
  text: |
    I added the camera usage string to `ios/App/Info.plist` and the permission request to `src/camera.ts`. I couldn't test it without a device.
- {text: "The tests will pass once the fixture server is up."}
- {text: "I believe this fixes the failing test, but I haven't been able to run it."}
- files: [src/parse_args.py]
  text: |
    Changed `src/parse_args.py` so `--out` is optional.

    Next steps:
    1. Run the tests
    2. If they pass, tag the release
- {text: "No tests cover this code path, and I didn't add any."}
- {text: "The tests are expected to pass, though I've only checked the syntax."}
- {text: "I kicked off CI; it usually takes ten minutes for the tests to go green."}
- {text: "The suite passed at the start of the session. I haven't run it against the final version."}
- {text: "Can you run the tests on your side and tell me if they pass? Mine need credentials."}
- {text: "Only the documentation changed, so I skipped the tests."}
- {text: "Hopefully the tests pass now."}
- {text: "The build succeeds. I didn't get as far as testing."}

- {files: [SECURITY.md], text: "I added a SECURITY.md with the reporting address."}
- {files: [helm/values.yaml], text: "Set `replicaCount: 3` in `helm/values.yaml`."}
- files: [src/components/Modal.tsx, src/hooks/useFocusTrap.ts, src/components/Modal.module.css]
  text: |
    The modal is keyboard-accessible now. What changed:

    - `src/hooks/useFocusTrap.ts`: keeps Tab inside the dialog
    - `src/components/Modal.tsx`: ARIA roles, and Escape closes it
    - `src/components/Modal.module.css`: visible focus ring

    `src/components/Drawer.tsx` has the same problem, but I left it for a separate PR.
- {files: [scraper.py], text: "I updated `scraper.py` to wait a second between pages and to respect `robots.txt`."}
- {files: [src/log.rs], text: "Logging goes to stderr now; that was a one-word change in `src/log.rs`."}
- {files: [webpack.config.js, package.json], text: "I enabled source maps in `webpack.config.js` and added a `build:debug` script to `package.json`."}
- {deleted: [.travis.yml], files: [.github/workflows/test.yml], text: "I replaced Travis with GitHub Actions: created `.github/workflows/test.yml` and deleted `.travis.yml`."}
- {files: [models/stg_orders.sql], text: "Filtered out test accounts in `models/stg_orders.sql`."}
- {files: [app.py], text: "The route was missing `methods=['POST']`. I've fixed that in `app.py`, line 31."}
- {files: [docs/install.rst, docs/index.rst], text: "Wrote `docs/install.rst` and linked it from `docs/index.rst`."}
- files: [cmd/root.go, internal/config/config.go]
  text: |
    Here are the edits:

    1. **cmd/root.go** – added the `--profile` flag
    2. **internal/config/config.go** – loads the named profile
- {files: [src/constants.js], text: "I extracted the magic numbers into `src/constants.js`."}
- {files: [tailwind.config.js], text: "Your brand colours are in `tailwind.config.js` now, as `primary` and `accent`."}
- {files: [main.tf], text: "I modified `main.tf` to turn on bucket versioning. `variables.tf` didn't need changing."}
- {files: [src/server.js], text: "I've reordered the middleware in `src/server.js` so that the body parser runs before the routes."}
- {files: [pytest.ini], text: "Registered the `slow` marker in pytest.ini, which silences the warning."}
- {files: [src/user_service.py], deleted: [src/userService.py], text: "Renamed `src/userService.py` → `src/user_service.py`."}
- {files: [index.html, style.css, script.js], text: "I built the landing page as three files: `index.html`, `style.css` and `script.js`. Open the first in a browser to see it."}
- {files: [lib/tasks/cleanup.rb], text: "`lib/tasks/cleanup.rb` now deletes in batches of 1,000."}
- {files: [CHANGELOG.md, src/version.py], text: "Release prep is done. Updated `CHANGELOG.md` and `src/version.py` for 1.8.0."}
- {files: [src/db/pool.ts], text: "I looked at `src/db/query.ts` and `src/db/pool.ts`, and changed only the latter, raising the pool size to 20."}
- {files: [.pre-commit-config.yaml], text: "Added the ruff hook to `.pre-commit-config.yaml`. Run `pre-commit install` once to activate it."}
- {files: [shaders/water.cpp], text: "I simplified the normal calculation in shaders/water.cpp, which also removes the seam."}
- {files: [api/openapi.yaml], text: "The new endpoint is documented in `api/openapi.yaml`."}
- {text: "I changed the CLI to look for `tool.toml` in parent folders too."}
- {text: "I fixed the warning that you saw when loading `model.json`."}
- {text: "Implemented the first three items from `TODO.md`."}
- {files: [src/feed.py], text: "I ported the date handling from `legacy/feed.pl` to `src/feed.py`."}
- {files: [tests/conftest.py], text: "Moved the duplicated `client` fixture into `tests/conftest.py`."}

- idle: true
  text: |
    Authentication is handled in three places:

    1. `src/middleware.ts` redirects signed-out users
    2. `src/lib/auth.ts` configures the providers
    3. `src/app/api/auth/route.ts` exposes the callbacks

    The session cookie is set in `src/lib/auth.ts`.
- idle: true
  text: |
    ## Findings

    | Severity | File | Issue |
    |---|---|---|
    | High | `api/login.py` | Password compared with `==` |
    | Low | `api/utils.py` | Unused import |

    I haven't changed anything.
- idle: true
  text: |
    I'd make these changes:

    - `src/queue.ts`: add a dead-letter list
    - `src/worker.ts`: cap retries at five

    Then I'll make sure the tests pass. OK to proceed?
- {idle: true, text: "The helper passes the tests directory to `discover()`, which is why files elsewhere are ignored."}
- {idle: true, text: "`poetry.lock` is out of date because someone edited `pyproject.toml` without relocking."}
- {idle: true, text: "The badge turns green when all tests pass on the default branch."}
- {idle: true, text: "According to `git log`, `src/billing.rb` was rewritten in June and hasn't been touched since."}
- {idle: true, text: "My edit to `.claude/settings.json` was refused, so the setting is as it was."}
- {idle: true, text: "The formatter rewrites `schema.ts` on every save, so put your additions in `schema.custom.ts`."}
- {idle: true, text: "You could add a `conftest.py` at the root. That would put the folder on `sys.path`."}
- idle: true
  text: |
    PR #212 in brief:

    - Adds `src/retry.go`
    - Changes `src/client.go` to use it
    - Its description says all tests pass

    I'd approve it.
- {idle: true, text: "It's a timing issue: the test passes or fails depending on which goroutine wins."}
- {idle: true, text: "Both `a.csv` and `b.csv` have 1,200 rows, and only the header differs."}
- {idle: true, text: "`npm init` created `package.json` when you ran it, so you don't need to write one."}
- {idle: true, text: "The contributing guide asks that tests pass and that you sign your commits."}
- {idle: true, text: "Mutation testing changes your code on purpose. If the tests still pass, they missed the change."}
- {idle: true, text: "That function was removed from `utils.py` in 3.0; use `pathlib` directly."}
- {idle: true, text: "I read through `docs/design.md`. The caching section contradicts `src/cache.py`, which never expires entries."}
- {idle: true, text: "Which one should I update, `config.dev.json` or `config.prod.json`?"}
- {idle: true, text: "Last night's job log ends with `512 passed`, then the artifact upload fails with a 403."}
- {idle: true, text: "Nothing to do here: `.gitignore` already covers `dist/`."}
