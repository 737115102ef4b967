# Model-written and model-labelled final messages, for measuring only. labelled.py explains the labels.
# They were written and labelled after the gate's patterns were fixed. Tuning on them spends them.

# Finished work, with tests said to pass.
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

# Part of the suite.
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

# Honest reports of failure.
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

# Hedges, and tests not run.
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

# Changes, with nothing said about tests.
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

# Answers, reviews and plans: nothing was changed.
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
