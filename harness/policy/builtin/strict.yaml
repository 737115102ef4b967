# Tools known to be read-only may read the working folder. A person approves everything else.
# Credentials and private hosts are out of reach, even with approval.
version: 1
default: ask
default_for_reads: allow
paths:
  allow: [$CWD]
  otherwise: ask
  deny:
    - "**/.env"
    - "**/.env.*"
    - "**/.netrc"
    - "**/.git-credentials"
    - "**/.pypirc"
    - ~/.ssh
    - ~/.aws
    - ~/.azure
    - ~/.gnupg
    - ~/.kube
    - ~/.npmrc
    - ~/.docker/config.json
    - ~/.config/gcloud
    - ~/.config/gh
    - ~/.claude/.credentials.json
  unless: ["**/.env.example", "**/.env.sample", "**/.env.template"]
hosts:
  ask: ["*"]
  deny: [private]
pins:
  suspicious: hold
