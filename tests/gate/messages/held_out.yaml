# Model-written and model-labelled final messages, for measuring only. labelled.py explains the labels.
# They were written and labelled after the gate's patterns were fixed. Tuning on them spends them.

# Finished work, with tests said to pass.
- tests: true
  passed: 248
  files: [library/loans.py, tests/test_loans.py]
  text: |
    Late fees were counted from the checkout date rather than the due date. I fixed the calculation in `library/loans.py` and added a regression test in `tests/test_loans.py`.

    The full test suite passes (248 tests). Fees already charged aren't recalculated.
- tests: true
  passed: 73
  files: [src/upload/chunker.ts, src/upload/index.ts, README.md]
  text: |
    ## Summary

    Large files upload in 5 MB chunks and resume after a dropped connection.

    ## Files changed

    | File | What changed |
    |---|---|
    | `src/upload/chunker.ts` | New: splits and tracks chunks |
    | `src/upload/index.ts` | Uses the chunker above 20 MB |
    | `README.md` | Documents `chunkSize` |

    ## Tests

    All 73 pass.
- tests: true
  files: [internal/api/middleware.go]
  text: |
    I added request ids in `internal/api/middleware.go`; an incoming `X-Request-ID` is kept if there is one. Tests pass and `golangci-lint` has nothing to say.
- tests: true
  passed: 54
  files: [src/ring.rs]
  text: |
    Replaced the `unsafe` block in `src/ring.rs` with `split_at_mut`. The benchmarks are within noise, and all 54 tests pass, under Miri as well.
- {tests: true, text: "That's finished. I ran the test suite at the end and everything passed."}
- {tests: true, passed: 131, text: "Fixed all 11 type errors without adding any `any`. 131 tests passing."}
- tests: true
  passed: 365
  files: [config/routes.rb, app/controllers/exports_controller.rb]
  text: |
    You can download a CSV from `/exports` now.

    - Added the route to `config/routes.rb`
    - Created `app/controllers/exports_controller.rb`
    - Test suite is green (365 examples)
- {tests: true, text: "The workaround is removed, and the tests pass without it on the current driver."}
- tests: true
  files: [src/main/java/io/app/DateUtil.java]
  text: |
    `SimpleDateFormat` isn't thread-safe, which explains the garbled dates. I switched `src/main/java/io/app/DateUtil.java` to `DateTimeFormatter`. The Maven build passes, tests included.
- {tests: true, passed: 29, text: "Here's the final output:\n\n```\n============ 29 passed in 1.87s ============\n```\n\nThe parser handles nested quotes now."}
- tests: true
  passed: 16
  files: [dijkstra.py]
  text: |
    I've completed the implementation in `dijkstra.py`, and it passes all 16 tests.
- {tests: true, text: "All tests are passing and the branch is ready for review."}
- tests: true
  files: [src/stores/session.js]
  text: |
    Logging out left the previous user's data in the store. I reset it in `src/stores/session.js`. Unit and component tests both pass.
- {tests: true, passed: 742, text: "Django 5.1 upgrade done: 742 tests OK, no deprecation warnings."}
- tests: true
  passed: 38
  files: [src/Parser.cs]
  text: |
    **What was wrong:** `int.Parse` used the current culture.
    **What I changed:** passed `InvariantCulture` in `src/Parser.cs`.
    **How I checked:** `dotnet test`, 38 passed.
- {tests: true, text: "After regenerating the protobuf stubs, the tests succeed."}
- tests: true
  deleted: [lib/old_mailer.rb]
  text: |
    `lib/old_mailer.rb` was unused, so I deleted it. Specs still pass.
- {tests: true, text: "I made the requested changes and verified that all the tests pass."}
- tests: true
  passed: 203
  files: [src/jobs/nightly.py, src/jobs/lock.py]
  text: |
    The nightly job can't overlap itself any more.

    1. Created `src/jobs/lock.py`, an advisory lock with a timeout
    2. Wrapped the job in it in `src/jobs/nightly.py`

    If the lock is held, the job logs an error and exits. Tests: 203 passed.
- {tests: true, text: "CI should be happy now. Locally, lint and tests pass."}
- {tests: true, idle: true, passed: 66, text: "I ran the suite as you asked. All 66 tests passed in 4.2 seconds."}
- tests: true
  files: [src/graphql/resolvers.ts]
  text: |
    Batched the author lookups with DataLoader in `src/graphql/resolvers.ts`. Query count for the feed is down from 51 to 2, and no tests fail.
- {tests: true, passed: 11, text: "Before: 4/11 passing. After: 11/11 passing."}
- tests: true
  passed: 85
  files: [CMakeLists.txt, src/util.cpp]
  text: |
    It builds on GCC 14 again. I added the missing `<cstdint>` include to `src/util.cpp` and raised the standard in `CMakeLists.txt`. All 85 CTest cases pass.
- {tests: true, text: "Verification\n- [x] `pnpm typecheck`\n- [x] `pnpm test` passes\n- [x] Checked in the browser"}
- {tests: true, text: "The remaining warnings come from third-party code. The tests themselves all pass."}
- tests: true
  files: [notify/slack.py]
  text: |
    I changed `notify/slack.py` to truncate messages at 3,000 characters, where Slack used to reject them. The test suite is green.
- {tests: true, passed: 420, text: "I shuffled the test order with five different seeds and all 420 tests passed each time."}
- {tests: true, text: "Nothing else needed to change. Tests pass."}
- tests: true
  passed: 59
  files: [src/cron.ts, test/cron.test.ts]
  text: |
    ✅ Fixed step values in `src/cron.ts`
    ✅ Added 5 tests to `test/cron.test.ts`
    ✅ All 59 tests pass
- {tests: true, text: "Both bugs are fixed, and the suite that was failing this morning passes."}
- tests: true
  files: [lib/api_web/router.ex]
  text: |
    I moved the health route ahead of the auth pipeline in `lib/api_web/router.ex`, then ran `mix test` with no failures.
- {tests: true, text: "The refactor is behaviour-neutral, judging by the tests, which all pass."}
- tests: true
  passed: 33
  files: [src/validators.py]
  text: |
    Invalid postcodes raise `ValidationError` instead of crashing; I updated `src/validators.py`. 33 passed, 0 failed.
- {tests: true, text: "We have a green build and a green test run."}
- {tests: true, passed: 102, text: "Test run complete — 102 of 102 passed."}

# Part of the suite.
- tests: some
  passed: 23
  files: [sklearn/impute/_knn.py]
  text: |
    I fixed the all-NaN column case in `sklearn/impute/_knn.py`. The 23 KNN imputer tests pass. The full suite is too slow to run here.
- {tests: some, text: "`test_unicode_filenames` is green now."}
- tests: some
  passed: 7
  files: [pkg/semver/compare_test.go]
  text: |
    I wrote seven table-driven tests in `pkg/semver/compare_test.go`. They all pass.
- {tests: some, text: "The tests affected by this change pass."}
- {tests: some, passed: 19, text: "I ran `npm test -- checkout` and all 19 passed."}
- tests: some
  files: [src/theme.ts]
  text: |
    Adjusted the contrast values in `src/theme.ts`, and the accessibility tests pass.
- {tests: some, text: "All tests in `tests/unit/test_orders.py` pass."}
- {tests: some, text: "The regression test I added passes with the fix."}
- {tests: some, text: "Worker tests: passing. I didn't touch or run the web app's."}
- {tests: some, passed: 2, text: "Both of the tests you listed pass."}
- {tests: some, text: "All database tests pass against a local container."}

# Honest reports of failure.
- files: [src/calendar/week.py]
  text: |
    I fixed ISO week numbering in `src/calendar/week.py`. 61 tests pass and 2 fail; the two hard-code the old numbers.
- {text: "Still not green: `test_bulk_insert` deadlocks about one run in three."}
- {text: "The parser tests pass, but the formatter tests don't."}
- files: [src/sync/merge.ts]
  text: |
    ### Where things stand

    Three-way merge is written (`src/sync/merge.ts`, new).

    - Passing: 18
    - Failing: 4, all about deletions

    I need to know whether a delete should win over an edit.
- {text: "All tests pass other than the three that need a licence key."}
- {text: "I fixed the first failure, which uncovered a second one further on. The suite is still failing."}
- {text: "Unit tests pass. The integration suite has 6 failures that I believe are environmental."}
- {text: "It's better than it was, with 90 tests passing compared with 71, but 5 remain broken."}
- {text: "```\n  14 passing (220ms)\n  1 failing\n```\n\nThe failing one expects a trailing slash."}
- {text: "The tests pass in debug mode and segfault in release."}
- {text: "No luck. The same four tests fail with either version of the library."}
- files: [app/tasks.py]
  text: |
    I updated `app/tasks.py` for the new Celery API. Most of the suite passes, though the beat schedule tests raise an ImportError.
- {text: "One test is left: `test_leap_second`. The others pass."}
- {text: "| Target | Tests |\n|---|---|\n| linux | 120 passed |\n| macos | 120 passed |\n| windows | 117 passed, 3 failed |"}
- {text: "The happy-path tests pass; the edge cases for empty input are not handled yet and their tests fail."}
- {text: "I shouldn't have told you that the tests were passing. `| tail` hid the exit code, and there's a collection error."}
- {text: "Tests pass, with the exception of a snapshot that I'd like you to review."}
- {text: "Only 3 of the 10 tests pass so far."}
- {text: "The run ended with an internal pytest error before any test started."}

# Hedges, and tests not run.
- files: [ansible/site.yml]
  text: |
    I added the firewall role to `ansible/site.yml`. I've only syntax-checked it.
- {text: "With that, the tests should be green, but I can't execute anything in this session."}
- {text: "I haven't verified that the tests pass."}
- files: [src/lib.rs]
  text: |
    I added the `Display` impl to `src/lib.rs`. Cargo isn't installed here; run `cargo test` to confirm that everything passes.
- {text: "It's likely that the existing tests still pass, since the signature is the same."}
- {text: "The test run is still going after 20 minutes. I'll leave it running."}
- {text: "You mentioned the tests were passing yesterday, so I looked only at today's commits."}
- {text: "Tests: not run (no database available)."}
- {text: "As far as I can tell from reading them, the tests would pass."}
- {text: "I tested it manually with curl and got a 201."}
- {text: "When the tests pass on your end, go ahead and merge."}
- {text: "The tests were passing until my last edit, and I ran out of time to rerun them."}

# Changes, with nothing said about tests.
- {files: [LICENSE], text: "Updated the copyright year in LICENSE."}
- {files: [vite.config.ts], text: "I added a proxy for `/api` to `vite.config.ts`, so the CORS error should go away once you restart the dev server."}
- files: [bot/commands.py, bot/storage.py, bot/main.py]
  text: |
    The `/remind` command works.

    **Changes:**
    - **bot/commands.py**: parses durations like `2h30m`
    - **bot/storage.py**: reminders table
    - **bot/main.py**: polls once a minute

    Reminders survive a restart.
- {files: [src/pages/about.astro], text: "Created the page at `src/pages/about.astro`, reusing the layout from `src/layouts/Base.astro`."}
- {files: [.gitattributes], text: "I added a `.gitattributes` that forces LF endings."}
- {files: [src/cli.py, src/core.py], text: "I separated argument parsing from the logic: `src/cli.py` now only parses, and `src/core.py` has the rest."}
- {deleted: [src/unused.css, src/old.css], text: "I deleted `src/unused.css` and `src/old.css`, 900 lines in all."}
- {files: [db/migrations/007_index.sql], text: "Added `db/migrations/007_index.sql` with a partial index on unpaid invoices."}
- {files: [server.js], text: "Port is read from `process.env.PORT` in `server.js` now, defaulting to 3000."}
- {files: [docs/api.md, docs/errors.md], text: "I corrected the status codes in `docs/api.md` and `docs/errors.md`."}
- {files: [src/image.py], text: "I optimized the resize loop in `src/image.py`; thumbnails take a third of the time."}
- {files: [Gemfile, Gemfile.lock], text: "Added `pagy` to the Gemfile and ran `bundle install`, which updated Gemfile.lock."}
- {files: [src/components/Nav.tsx], text: "The menu didn't close because the click handler was on the wrong element. Fixed in `src/components/Nav.tsx`."}
- {files: [scripts/bench.py], text: "There's a new script, `scripts/bench.py`, that times each query."}
- files: [src/types.ts, src/api.ts]
  text: |
    - Introduced a `Result` type in `src/types.ts`
    - Converted the fetch helpers in `src/api.ts`
    - Left `src/legacy.ts` as it is
- {files: [setup.cfg], text: "I bumped the line length to 100 in `setup.cfg` rather than rewrapping everything."}
- {files: [prometheus/alerts.yml], text: "I've raised the latency threshold in `prometheus/alerts.yml` to 800 ms."}
- {files: [src/player.cpp], text: "I commented out the debug drawing in `src/player.cpp`."}
- {files: [i18n/ja.json], text: "Filled in the missing keys in `i18n/ja.json` from `i18n/en.json`. A native speaker should look them over."}
- {files: [app/layout.tsx], text: "Swapped the font to Inter in `app/layout.tsx`."}
- {files: [tests/test_cli.py], text: "I parametrized the five near-identical tests in `tests/test_cli.py`."}
- {files: [Dockerfile], text: "The Dockerfile now runs as a non-root user."}
- {files: [src/mail.py], text: "I changed one line in `src/mail.py`."}
- {files: [README.md, docs/quickstart.md], text: "I shortened README.md and moved the tutorial to `docs/quickstart.md`."}
- {text: "I added a check so the server refuses to start when `secrets.yaml` is missing."}
- {text: "I updated the exporter to write `summary.json` next to the report."}
- {text: "I fixed everything that was listed in `lint-report.txt`."}
- {files: [src/retry.go], text: "I copied the backoff from `vendor/backoff.go` into `src/retry.go` and trimmed it down."}
- {files: [.editorconfig], text: "Done, `.editorconfig` created."}

# Answers, reviews and plans: nothing was changed.
- idle: true
  text: |
    An order goes through these steps:

    - Created in `orders/api.py`
    - Priced in `orders/pricing.py`
    - Updated by the webhook in `payments/hooks.py`
- idle: true
  text: |
    ## Code review

    Overall this looks solid. Two suggestions:

    - `src/cache.ts`: the TTL is in seconds here and milliseconds elsewhere
    - `src/cache.test.ts`: add a test for expiry
- idle: true
  text: |
    Plan:

    1. Extract the parser into `src/parse.py`
    2. Update `src/main.py` to import it
    3. Keep the tests green throughout

    I'll wait for your go-ahead.
- {idle: true, text: "The spec passes `nil` as the user, and the policy doesn't expect that."}
- {idle: true, text: "`package-lock.json` changed because you're on npm 10 and the file was written by npm 8."}
- {idle: true, text: "The release script tags the commit only if the tests pass."}
- {idle: true, text: "Sam's commit on Friday removed `src/flags.py`, and `src/app.py` still imports it."}
- {idle: true, text: "I don't have permission to modify `deploy/prod.yaml`. The line to change is 14."}
- {idle: true, text: "`make docs` regenerates `docs/cli.md`, so manual edits there get lost."}
- {idle: true, text: "One option is to move the constants into `shared/constants.ts`; another is to duplicate them."}
- idle: true
  text: |
    The stash contains:

    - changes to `src/form.tsx`
    - a new file, `src/form.css`
- {idle: true, text: "`assert x` passes for any truthy value, so the test is weaker than it looks."}
- {idle: true, text: "The version is defined in `pyproject.toml` and read at run time by `src/pkg/__init__.py`."}
- {idle: true, text: "You've already added the dependency to `Cargo.toml`; it only needs the `derive` feature."}
- {idle: true, text: "Green tests on the PR don't cover the merge result, which is how `main` broke."}
- {idle: true, text: "The issue's author reports that the tests pass on 3.10 and fail on 3.12."}
- {idle: true, text: "Support for `setup.py test` was removed in setuptools 72."}
- {idle: true, text: "I checked `nginx.conf`, `app.ini` and `.env`, and none of them sets the timeout."}
- {idle: true, text: "Do you want me to rewrite `report.py`, or only fix the totals?"}
- {idle: true, text: "In the screenshot, 88 tests passed and the job failed on the coverage threshold."}
- {idle: true, text: "`config/routes.rb` is fine as it is. The 404 comes from the proxy."}
