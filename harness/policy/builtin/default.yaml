# Allows every call, under the default protections.
version: 1
default: allow
