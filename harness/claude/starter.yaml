# The policy for Claude Code in this project. It lets ordinary coding through, and Claude Code's own permissions still
# apply to whatever it allows. Changes take effect when Claude Code next starts. Check them with `harness policy check`.
#
# Without being named here, these are on too: secrets are hidden in results, MCP tools are pinned, and the agent can't
# change this file, the hooks or the evidence.
version: 1
default: allow

paths: # Relative to this file.
  read:
    deny:
      - "**/.env"
      - "**/.env.*"
      - ~/.ssh
      - ~/.gnupg
      - ~/.aws
      - ~/.azure
      - ~/.config/gcloud
      - ~/.config/gh
      - ~/.kube/config
      - ~/.docker/config.json
      - ~/.netrc
      - ~/.git-credentials
      - ~/.npmrc
      - ~/.pypirc
      - ~/.pgpass
      - ~/.vault-token
      - ~/.cargo/credentials*
      - ~/.cache/huggingface/token
      - ~/.claude/.credentials.json
      - ~/.claude.json
      - ~/Library/Keychains
      - /proc/*/environ
    unless: ["**/.env.example", "**/.env.sample", "**/.env.template", ~/.ssh/*.pub, ~/.ssh/known_hosts]
    unknown: allow # A file that is only named at run time, as in `wc -l $(git ls-files)`.
    reason: It may hold credentials. Ask the user for what you need from it.
  write:
    allow: [., $TMP, /tmp, ~/.claude/plans, ~/.claude/projects/*/memory]
    deny: ["**/.claude/settings*.json", "**/.mcp.json"] # Also those of subfolders and worktrees.
    otherwise: deny
    unknown: ask # As in `xargs rm`.
    reason: Only the project and the temporary folder may be changed, and not Claude Code's settings.

commands:
  deny:
    - git push --force*|-f|+*|--mirror
    - gh auth token
    - security find-generic-password|find-internet-password|dump-keychain
    - claude mcp add*|remove|reset-project-choices
    - claude --bare|--safe-mode|--settings*|--setting-sources*
  unknown: allow

# Labels tell harness what the arguments and results of your own MCP tools are. For example:
#
# tools:
#   "tracker/get_*": {effect: read, output: untrusted}
#   "mail/send": {effect: write, targets: [to, cc]}
