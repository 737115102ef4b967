"""200 `kill -9`s of `harness serve`, each at a random instant while four writes are under way.

The server appends each write to a ledger of its own. After a kill, every line of the ledger must have a release
envelope, the chain must fail verification for its missing seal alone, and a new run must be able to append to it.
"""

import random
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from tests.benchmarks import scratch
from tests.gateway.crashes import crash

ROWS = {
    "kills": "kills",
    "effects": "effects in the server's ledger",
    "unrecorded": "effects with no envelope",
    "unsealed": "chains whose only fault is the missing seal",
    "appended": "chains that a new run appended to, and that still report it",
    "mended": "of those, chains with a torn end that it mended",
}


def main(kills):
    chance = random.Random(4)
    instants = [chance.uniform(0, 0.1) for _ in range(kills)]
    total = crash("crash-0", instants[0])  # Alone, since it makes the key and the pins.
    with ThreadPoolExecutor(2) as pool:
        total = sum(pool.map(crash, (f"crash-{number}" for number in range(1, kills)), instants[1:]), Counter(total))
    print("| measure | count |\n|---|---|")
    for key, what in ROWS.items():
        print(f"| {what} | {total[key]:,} |")
    return total["unrecorded"] == 0 and total["unsealed"] == total["appended"] == kills


if __name__ == "__main__":
    with scratch():
        sys.exit(0 if main(10 if "--quick" in sys.argv else 200) else 1)
