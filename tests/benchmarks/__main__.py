"""Every benchmark, one after another: python -m tests.benchmarks [--quick] [NAME...]"""

import os
import pkgutil
import platform
import subprocess
import sys
import time

from tests import benchmarks

flags = [each for each in sys.argv[1:] if each.startswith("-")]
every = [module.name for module in pkgutil.iter_modules(benchmarks.__path__) if module.name != "__main__"]
names = [each for each in sys.argv[1:] if each not in flags] or every
if unknown := set(names) - set(every):
    sys.exit(f"No benchmark is called {', '.join(sorted(unknown))}. Choose from: {', '.join(every)}.")

# The peers were compiled when they were installed, and a checkout is compiled when it first runs.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
print(f"{os.cpu_count()} cores, {platform.system()} {platform.machine()}, Python {platform.python_version()}")
failed = []
for name in names:
    print(f"\n## {name}\n", flush=True)
    start = time.monotonic()
    if subprocess.run([sys.executable, "-m", f"tests.benchmarks.{name}", *flags]).returncode:
        failed.append(name)
    print(f"\n({time.monotonic() - start:.0f} s)", flush=True)
sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)
