"""Ed25519 keys: 32 bytes in hex, given inline or as the last line of a file that isn't a comment.

The keys folder holds `signing.key`, its public half `signing.pub`, `retired-*.pub` for this machine's earlier keys and
`trusted-*.pub` for other people's. Every `.pub` file in it is trusted.
"""

import json
import os
import re
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from nacl.bindings import crypto_sign, crypto_sign_open, crypto_sign_seed_keypair
from nacl.exceptions import CryptoError

from harness import settings
from harness.errors import ConfigError

_HEX_KEY = re.compile(r"[0-9a-fA-F]{64}")
_SIGNATURE = re.compile(r"ed25519:[0-9a-f]{128}")
_FILE_LIMIT = 1 << 20


class Signer:
    def __init__(self, seed: bytes) -> None:
        public, self._secret = crypto_sign_seed_keypair(seed)
        self.public = public.hex()

    def sign(self, text: str) -> str:
        return "ed25519:" + crypto_sign(text.encode(), self._secret)[:64].hex()


def signed_by(public: str, text: str, signature: str) -> bool:
    if not _HEX_KEY.fullmatch(public) or not _SIGNATURE.fullmatch(signature):
        return False
    try:
        crypto_sign_open(bytes.fromhex(signature[8:]) + text.encode(), bytes.fromhex(public))
    except CryptoError:
        return False
    return True


def read_key(source: str, name: str) -> bytes:
    """The key in `source`. Errors say `name`, since a mistyped `source` may be most of a private key."""
    if not _HEX_KEY.fullmatch(source.strip()):
        try:
            with open(os.path.expanduser(source), "rb") as file:
                data = file.read(_FILE_LIMIT + 1)
        except OSError as error:
            raise ConfigError(f"{name} is neither 64 hex digits nor a readable key file ({error.strerror}).") from None
        # PowerShell's `>` writes UTF-16. Only comments can hold what doesn't decode.
        lines = data.decode(json.detect_encoding(data), errors="replace").splitlines()
        source = next((line for line in map(str.strip, reversed(lines)) if line and not line.startswith("#")), "")
        if len(data) > _FILE_LIMIT or not _HEX_KEY.fullmatch(source):
            raise ConfigError(f"{name}: the file's last line must be a key of 64 hex digits.")
    return bytes.fromhex(source.strip())


def load_signer() -> Signer:
    """The configured key, else this machine's own, which is made on first use."""
    if source := os.environ.get(settings.SIGNING_KEY):
        return Signer(read_key(source, settings.SIGNING_KEY))
    path = settings.keys_folder() / "signing.key"
    if not os.path.exists(path):
        _save(path, os.urandom(32).hex(), replace=False)  # Of two first runs at once, one key wins and both use it.
    signer = Signer(read_key(str(path), str(path)))
    if not path.with_suffix(".pub").exists():
        _save(path.with_suffix(".pub"), signer.public)
    return signer


def trusted_keys(given: Sequence[str] = ()) -> set[str]:
    """Public keys in hex: those given, else `PHIONYX_MCP_VERIFY_KEY`, else the ones that this machine trusts."""
    if given:
        return {key for source in given for key in _public_keys(source, "--key")}
    if source := os.environ.get(settings.VERIFY_KEY):
        return _public_keys(source, settings.VERIFY_KEY)
    return set(keyring())


def keyring() -> dict[str, str]:
    """The public keys that this machine trusts, each as `signing`, `retired` or `trusted`."""
    folder = settings.keys_folder()
    keys = {
        key: "retired" if path.name.startswith(("retired-", "signing.")) else "trusted"
        for path, key in _keys_in(folder).items()
    }
    if source := os.environ.get(settings.SIGNING_KEY):
        keys[Signer(read_key(source, settings.SIGNING_KEY)).public] = "signing"
    elif os.access(own := str(folder / "signing.key"), os.R_OK):
        keys[Signer(read_key(own, own)).public] = "signing"
    return keys


def trust(source: str) -> set[str]:
    """Trust a public key, or a folder of them, on this machine."""
    keys, known = _public_keys(source, "The key"), keyring()
    if any(Signer(bytes.fromhex(key)).public in known for key in keys):
        raise ConfigError("That is a private key. `harness key export` prints the public one.")
    folder = settings.keys_folder()
    for key in keys - set(_keys_in(folder).values()):
        _save(folder / f"trusted-{key[:16]}.pub", key)
    return keys


def distrust(source: str) -> str:
    """Stop trusting a key. What it signed no longer verifies here."""
    key = read_key(source, "The key").hex()
    role = keyring().get(key)
    if role == "signing":
        raise ConfigError("This machine signs with that key. Run `harness key rotate` first.")
    if role is None:
        raise ConfigError("That key isn't trusted here. `harness key list` shows the ones that are.")
    for path, held in _keys_in(settings.keys_folder()).items():
        if held == key:
            path.unlink()
    return key


def rotate() -> Signer:
    """Sign with a new key from now on. The old private key is deleted, and its public half stays trusted."""
    if os.environ.get(settings.SIGNING_KEY):
        raise ConfigError(
            f"The key comes from {settings.SIGNING_KEY}. Run `harness key export`, pass what it prints to "
            f"`harness key trust` so that old chains still verify, then change {settings.SIGNING_KEY}."
        )
    folder, old, seed = settings.keys_folder(), load_signer().public, os.urandom(32)
    _save(folder / f"retired-{old[:16]}.pub", old)
    _save(folder / "signing.key", seed.hex())
    _save(folder / "signing.pub", Signer(seed).public)
    return Signer(seed)


def export(folder: Path) -> list[Path]:
    """Write the public half of each key that this machine has signed with."""
    load_signer()
    files = {folder / f"{key[:16]}.pub": key for key, role in keyring().items() if role != "trusted"}
    for path, key in files.items():
        _save(path, key)
    return list(files)


def _public_keys(source: str, name: str) -> set[str]:
    if not os.path.isdir(folder := os.path.expanduser(source)):
        return {read_key(source, name).hex()}
    if keys := set(_keys_in(Path(folder)).values()):
        return keys
    raise ConfigError(f"{name}: there is no .pub file in {folder}.")


def _keys_in(folder: Path) -> dict[Path, str]:
    return {path: read_key(str(path), str(path)).hex() for path in sorted(folder.glob("*.pub"))}


def _save(path: Path, key: str, *, replace: bool = True) -> None:
    """Readers see the whole key or none of it."""
    private = path.suffix == ".key"
    try:
        path.parent.mkdir(parents=True, exist_ok=True, mode=0o700 if private else 0o777)
        with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
            draft = Path(scratch, "key")
            draft.touch(0o600 if private else 0o644)
            with draft.open("w", encoding="ascii") as file:
                file.write(key + "\n")
                file.flush()
                os.fsync(file)
            with suppress(FileExistsError):
                (os.replace if replace else os.link)(draft, path)
    except OSError as error:
        fix = f" Set {settings.SIGNING_KEY}." if private else ""
        raise ConfigError(f"Can't write a key at {path}: {error.strerror}.{fix}") from error
