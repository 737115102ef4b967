"""Random paths are opened in a random tree of folders and links, and the file reached is held against the decision."""

import os
import random

import pytest

from tests.policy.arguments.kit import Judge

NAMES = ["a", "b", "ws", "ws2", "vault", "é"]


def grow(rng, root):
    folders = [root / "ws", root / "ws2", root / "ws" / "vault", root / "out"]
    for folder in folders:
        folder.mkdir(parents=True)
    for _ in range(40):
        path = rng.choice(folders) / rng.choice(NAMES)
        if os.path.lexists(path):
            continue
        target = rng.choice(folders) / rng.choice(["", "", *NAMES])
        match rng.randrange(4):
            case 0:
                path.mkdir()
                folders.append(path)
            case 1:
                path.symlink_to(target)
            case 2:
                path.symlink_to(os.path.relpath(target, path.parent))
            case 3:
                path.touch()


def reached(path, root):
    """Where the system really writes for `path`, found by its inode."""
    existed = os.path.exists(path)
    try:
        with open(path, "a") as file:
            inode = os.fstat(file.fileno()).st_ino
    except OSError:
        return None
    files = (os.path.join(folder, name) for folder, _, names in os.walk(root) for name in names)
    found = next(each for each in files if os.lstat(each).st_ino == inode)
    if not existed:
        os.unlink(found)
    return found


@pytest.mark.parametrize("seed", range(12))
def test_an_allowed_path_reaches_an_allowed_file(tmp_path, monkeypatch, seed):
    # Deep enough that no run of `..` leaves the scratch folder.
    rng, root = random.Random(seed), tmp_path.resolve().joinpath(*"123456")
    grow(rng, root)
    monkeypatch.setenv("HOME", str(root / "out"))
    judge = Judge(paths={"allow": [str(root / "ws")], "deny": ["**/vault"]})
    seen = set()
    for _ in range(250):
        cwd = root / rng.choice(["ws", "ws", "ws2", "."])
        parts = rng.choices([*NAMES, "..", "..", ".", "new"], k=rng.randint(1, 4))
        path = rng.choice(["", "", "", "./", "~/", f"{root}/", f"/{root}//ws/"]) + "/".join(parts)
        file = reached(os.path.join(cwd, os.path.expanduser(path)), tmp_path.resolve())
        if file is None:
            continue
        fine = file.startswith(f"{root}/ws/") and "vault" not in file.split("/")
        actions = {judge.get(path, cwd=str(cwd)), judge.put(path, cwd=str(cwd)), judge.sh(f": > {path}", cwd=str(cwd))}
        assert fine or actions == {"deny"}, (path, cwd, file)
        if fine and ".." not in parts and "vault" not in path and not any(map(os.path.islink, steps(cwd, path))):
            assert actions == {"allow"}, (path, cwd, file)
        seen |= actions
    assert seen == {"allow", "deny"}


def steps(cwd, path):
    whole = cwd / os.path.expanduser(path)
    return [whole, *whole.parents]
