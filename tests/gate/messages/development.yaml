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
