"""The gateway's stated limits. A server's entry can change its own two time limits."""

MESSAGE_BYTES = 64 * 2**20
NESTING = 200
"""Levels of JSON in one message: the most that the SDK's parser takes."""
NAME_LENGTH = 64
PAGES = 10_000
INPUT_ROUNDS = 100
WAITING_CALLS = 1000
"""Calls of one client that wait for its answer to a question."""
BACKLOG = 10_000
"""Notifications kept for a client that isn't reading; the oldest go first."""
CLIENTS = 256
FORM_CHARACTERS = 50_000
"""Of arguments in an approval form. A longer call is left to `harness approve`."""

CALL_SECONDS = 600.0
"""Of silence: progress restarts the clock, and it stops while a person is being asked."""
START_SECONDS = 120.0
PATIENCE_SECONDS = 10.0
"""How long a slow server may hold up the listing of the others."""
ANSWER_SECONDS = 900.0
"""For the client to answer a question."""
PROBE_SECONDS = 5.0
