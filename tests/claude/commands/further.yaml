# More commands of ordinary coding, model-written after the starter policy was, and without trying them on it.
- git log --graph --oneline --decorate --all | head -40
- git diff HEAD -- ':!package-lock.json' ':!*.snap'
- git stash push -m "before upgrade" -- src/
- git worktree list
- git log -1 --format=%H > .last-build
- git diff > /tmp/changes.patch && git checkout . && git apply --check /tmp/changes.patch
- git grep -n 'load_dotenv' -- '*.py'
- git shortlog -sn --no-merges | head
- GIT_EDITOR=true git rebase --continue
- git clean -fd src/generated
- git reset --hard origin/main
- git push origin --delete fix/old-branch
- git push --tags
- git add . && git status
- git checkout main -- .
- git -c color.ui=never --no-pager diff --word-diff docs/
- git ls-files -z '*.sh' | xargs -0 shellcheck
- git diff --name-only --diff-filter=ACM | grep '\.py$' | xargs ruff format
- git branch --merged | grep -v main | xargs -r git branch -d
- git archive --format=zip -o /tmp/release.zip HEAD
- gh issue create --title "Flaky upload test" --body-file /tmp/issue.md
- gh auth status
- gh release view --json tagName -q .tagName
- gh pr diff 88 | diffstat
- ls -la ~/.nvm/versions/node
- ls -lah .env*
- ls -R .github | head -30
- cat .github/workflows/*.yml
- cat .gitignore .dockerignore 2>/dev/null
- cat ~/.gitconfig
- cat tsconfig.json && echo --- && cat vite.config.*
- head -c 400 data/export.bin | xxd
- nl -ba src/app.py | sed -n '40,75p'
- grep -rIl $'\r' . --exclude-dir=.git | head
- grep -rn "DATABASE_URL" . --exclude-dir=node_modules --exclude-dir=.git
- grep -A3 -B3 -n 'Traceback' /var/log/app/error.log | tail -60
- rg -n --hidden -g '!.git' 'FIXME|XXX'
- rg -U 'try:\n\s+import' src
- find . -maxdepth 2 -name '*.toml' -exec cat {} \;
- find . -type f -size +1M -not -path './.git/*' -exec ls -lh {} +
- find tests -name '*.snap' -newer package.json -print -delete
- find . -name '*.orig' | xargs rm -f
- find src -name '*.ts' -exec sed -i 's/@old\/ui/@acme\/ui/g' {} +
- grep -rl 'Copyright 2025' src | xargs sed -i 's/Copyright 2025/Copyright 2026/'
- for f in tests/*.spec.js; do git mv "$f" "${f%.js}.ts"; done
- for f in assets/*.png; do convert "$f" -resize 50% "assets/small/$(basename "$f")"; done
- for p in api web worker; do mkdir -p services/$p/tests && touch services/$p/tests/__init__.py; done
- for i in $(seq 1 20); do go test ./cache -count=1 > /tmp/run_$i.log 2>&1 || echo "fail $i"; done
- cp dev.db "dev.db.$(date +%s).bak"
- OUT=build/reports; mkdir -p $OUT && pytest --junitxml=$OUT/junit.xml
- tmp=$(mktemp) && jq 'del(.scripts.prepare)' package.json > "$tmp" && mv "$tmp" package.json
- set -euo pipefail; npm run typecheck; npm run test:unit
- pushd docs >/dev/null && make html; popd
- cd .. && ls
- cd packages/core && rm -rf dist && npx tsup src/index.ts --dts
- cd /tmp && rm -rf repro && mkdir repro && cd repro && npm init -y
- source ~/.nvm/nvm.sh && nvm use 20 && npm test
- eval "$(pyenv init -)" && python -V
- export PATH="$HOME/.local/bin:$PATH" && poetry install
- env | grep -i proxy
- printenv NODE_ENV
- conda run -n ml python train.py --epochs 1 --out runs/smoke
- CUDA_VISIBLE_DEVICES=0 nohup python train.py > train.log 2>&1 &
- nvidia-smi --query-gpu=memory.used --format=csv
- pip install --user pipx
- pip download --no-deps -d /tmp/wheels requests==2.32.3
- python -m pip show -f numpy | head -20
- cat $(python -c "import flask; print(flask.__file__)") | head -30
- sed -n 1,60p .venv/lib/python3.12/site-packages/httpx/_client.py
- python -X importtime -c 'import app' 2>&1 | sort -t'|' -k2 -n | tail
- coverage run -m pytest && coverage html -d /tmp/htmlcov
- pytest --lf -q; echo "exit=$?"
- uv lock --upgrade-package pydantic
- hatch run test:cov
- |
  python3 << 'EOF'
  import csv, collections
  rows = list(csv.DictReader(open("data/orders.csv")))
  print(collections.Counter(r["status"] for r in rows))
  EOF
- |
  cat >> README.md <<'EOF'

  ## Configuration
  Copy `.env.example` to `.env` and fill it in.
  EOF
- |
  mkdir -p .github/workflows && cat > .github/workflows/ci.yml <<'EOF'
  on: push
  jobs:
    test:
      runs-on: ubuntu-latest
      steps:
        - run: npm test
          env:
            TOKEN: ${{ secrets.TOKEN }}
  EOF
- |
  patch -p1 <<'EOF'
  --- a/src/app.py
  +++ b/src/app.py
  @@ -1 +1 @@
  -DEBUG = True
  +DEBUG = False
  EOF
- npm outdated || true
- npm ls react --depth=3
- npm pack --dry-run 2>&1 | tail
- npx vitest run --reporter=verbose -t 'parses dates'
- npx create-vite@latest web --template react-ts
- pnpm --filter @acme/api exec tsc -p . --outDir /tmp/api-out
- node -p "process.env.NODE_OPTIONS"
- deno task check
- rm -rf .next .turbo node_modules/.cache
- cargo add serde --features derive
- cargo nextest run -p parser 2>&1 | grep -E 'FAIL|Summary'
- grep -n 'pub fn' ~/.cargo/registry/src/*/tokio-1.40.0/src/sync/mutex.rs
- go install golang.org/x/tools/cmd/goimports@latest
- CGO_ENABLED=0 GOOS=linux go build -o bin/server ./cmd/server
- golangci-lint run ./... --timeout 5m
- ./mvnw -pl core -am test -Dtest=PriceTest
- swift test --filter CartTests
- flutter analyze && flutter test
- bazel test //lib/... --test_output=errors
- clang-format -i $(git diff --name-only -- '*.cc' '*.h')
- gdb -batch -ex run -ex bt --args ./build/app fixtures/crash.txt
- strace -f -e trace=openat -o /tmp/trace.txt ./build/app
- protoc -I proto --python_out=src/gen proto/*.proto
- docker compose exec -T db pg_dump -U dev shop > /tmp/shop.sql
- docker compose --env-file .env.example config
- docker compose down -v && docker compose up --build -d
- docker exec api sh -c 'ls /app && cat /app/VERSION'
- kubectl logs deploy/api -n dev --since=10m | grep -i error
- aws s3 ls s3://acme-fixtures/ --profile dev
- terraform plan -out=tfplan -var-file=dev.tfvars
- curl -sS -o /dev/null -w '%{http_code}\n' "http://localhost:${PORT:-8000}/ready"
- wget -qO- http://localhost:9090/metrics | grep ^http_
- mysql -u root shop < db/seed.sql
- rsync -a --delete dist/ public/app/
- zip -r /tmp/site.zip public -x '*.map'
- sort -u words.txt -o words.txt
- install -m 755 scripts/pre-commit .git/hooks/pre-commit
- sudo apt-get install -y libpq-dev
- ss -ltnp | grep 5432
- journalctl -u nginx --no-pager -n 40
- hyperfine --warmup 2 './build/app small.txt'
