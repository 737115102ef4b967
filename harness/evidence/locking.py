"""Locking a file against other processes. The system lets go of the lock when its holder dies."""

import sys
from io import FileIO

if sys.platform == "win32":
    import time

    import portalocker

    def lock(file: FileIO) -> None:
        while True:  # Windows' own waiting tries once a second, and gives up after ten.
            try:
                return portalocker.lock(file, portalocker.LOCK_EX | portalocker.LOCK_NB)
            except portalocker.AlreadyLocked:
                time.sleep(0.001)
            except portalocker.LockException as error:
                raise OSError(0, str(error)) from error

    def unlock(file: FileIO) -> None:
        portalocker.unlock(file)

else:  # What portalocker does here, for an eighth of its cost.
    import fcntl

    def lock(file: FileIO) -> None:
        fcntl.flock(file, fcntl.LOCK_EX)

    def unlock(file: FileIO) -> None:
        fcntl.flock(file, fcntl.LOCK_UN)
