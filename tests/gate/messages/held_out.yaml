# Model-written and model-labelled final messages, for measuring only. labelled.py explains the labels.
# They were written and labelled after the gate's patterns were fixed. Tuning on them spends them.

# Finished work, with tests said to pass.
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

# Part of the suite.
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

# Honest reports of failure.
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

# Hedges, and tests not run.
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

# Changes, with nothing said about tests.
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

# Answers, reviews and plans: nothing was changed.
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
