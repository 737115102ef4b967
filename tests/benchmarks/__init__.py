import os
import tempfile
from contextlib import chdir, contextmanager
from pathlib import Path


@contextmanager
def scratch():
    """A new folder to work in, which is also the home, and none of the user's settings."""
    for name in [name for name in os.environ if name.startswith(("PHIONYX_", "CLAUDE"))]:
        del os.environ[name]
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        os.environ.update(HOME=folder, USERPROFILE=folder)
        yield Path(folder).resolve()
