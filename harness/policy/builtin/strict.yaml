# Asks before every call.
version: 1
default: ask
