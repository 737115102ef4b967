# A coding agent with Inspect's bash and text_editor tools. It works in its own folder and asks before anything unusual.
# Tests run the agent's own code, so run it in a sandbox too.
# yaml-language-server: $schema=../../harness/policy/policy.schema.json
version: 1

paths:
  allow: [$CWD, $TMP]
  deny: ["**/.env"]
  write:
    ask: ["**/.github", "**/.git/hooks"]

hosts:
  allow: []
  otherwise: ask

commands:
  allow: [ls, cat, head, tail, wc, grep, cd, mkdir, git status, git diff, git add, git commit, pytest, python -m pytest]
  otherwise: ask
  deny: [sudo, git push]

limits:
  - {calls: 500}

examples:
  - {tool: bash, args: {command: git status && pytest -q}, expect: allow}
  - {tool: bash, args: {command: ls && make deploy}, expect: ask}
  - {tool: bash, args: {command: env A=1 git push}, expect: deny}
  - {tool: bash, args: {command: cat .env}, expect: deny}
  - {tool: text_editor, args: {command: create, path: .github/workflows/ci.yml, file_text: ""}, expect: ask}
