# Allows every call, under the protections that every policy has: pins, schemas, secrets and the harness's own files.
version: 1
default: allow
