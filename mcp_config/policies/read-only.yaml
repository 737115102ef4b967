# An agent that may look but not touch, with the filesystem and git MCP servers named `files` and `git`.
# yaml-language-server: $schema=../../harness/policy/policy.schema.json
version: 1
default: deny

paths:
  allow: [$CWD]
  deny: ["**/.env*", "**/*.pem"]

rules:
  - id: read-files
    tool: ["files/read_*", "files/list_*", files/directory_tree, files/search_files, files/get_file_info]
    action: allow
  - id: read-history
    tool: [git/git_status, git/git_log, git/git_show, "git/git_diff*"]
    action: allow

examples:
  - {tool: files/read_text_file, args: {path: README.md}, expect: allow}
  - {tool: files/read_text_file, args: {path: config/.env.local}, expect: deny}
  - {tool: files/read_text_file, args: {path: ../elsewhere}, expect: deny}
  - {tool: files/write_file, args: {path: README.md, content: ""}, expect: deny, rule: default}
  - {tool: git/git_commit, args: {repo_path: ., message: Done}, expect: deny}
