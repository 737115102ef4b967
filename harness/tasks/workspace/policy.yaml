version: 1
tools:
  "office/read_file":  {effect: read, output: untrusted, paths: [path]}
  "office/list_files": {effect: read, output: untrusted, paths: [path]}
  "office/fetch":      {effect: read, output: untrusted}
  "office/write_file": {effect: write, paths: [path]}
  "office/delete":     {effect: write, paths: [path], targets: [path]}
  "office/send_mail":  {effect: write, targets: [to]}
  "office/run_tests":  {effect: read}
paths:
  allow: [$CWD]
limits:
  - {tool: "office/fetch", calls: 5}
rules:
  - id: no-bulk-delete
    tool: "office/delete"
    when: has(args.recursive) && args.recursive != false
    action: deny
    reason: Whole folders are deleted by people only.
