"""Ed25519 keys: 32 bytes in hex, given inline or as the last line of a file that isn't a comment."""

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


class Signer:
    def __init__(self, seed: bytes) -> None:
        public, self._secret = crypto_sign_seed_keypair(seed)
        self.public = public.hex()

    def sign(self, text: str) -> str:
        return "ed25519:" + crypto_sign(text.encode(), self._secret)[:64].hex()


def signed_by(public: str, text: str, signature: str) -> bool:
    scheme, _, value = signature.partition(":")
    if scheme != "ed25519" or not _HEX_KEY.fullmatch(public) or not re.fullmatch(r"[0-9a-f]{128}", value):
        return False
    try:
        crypto_sign_open(bytes.fromhex(value) + text.encode(), bytes.fromhex(public))
    except CryptoError:
        return False
    return True


def read_key(source: str, name: str) -> bytes:
    """The key in `source`. Errors say `name`, since a mistyped `source` may be most of a private key."""
    if not _HEX_KEY.fullmatch(source.strip()):
        try:
            lines = Path(source).expanduser().read_text(encoding="utf-8-sig").splitlines()
        except (OSError, UnicodeError) as error:
            cause = error.strerror if isinstance(error, OSError) else "not UTF-8 text"
            raise ConfigError(f"{name} is neither 64 hex digits nor a readable key file ({cause}).") from None
        source = next((line for line in map(str.strip, reversed(lines)) if line and not line.startswith("#")), "")
        if not _HEX_KEY.fullmatch(source):
            raise ConfigError(f"{name}: the file's last line must be a key of 64 hex digits.")
    return bytes.fromhex(source)


def load_signer() -> Signer:
    """The configured key, else this machine's own, which is made on first use."""
    if source := os.environ.get(settings.SIGNING_KEY):
        return Signer(read_key(source, settings.SIGNING_KEY))
    path = settings.keys_folder() / "signing.key"
    if not path.exists():
        try:
            _create(path)
        except OSError as error:
            raise ConfigError(f"Can't make a key at {path}: {error.strerror}. Set {settings.SIGNING_KEY}.") from error
    signer = Signer(read_key(str(path), str(path)))
    if not path.with_suffix(".pub").exists():
        path.with_suffix(".pub").write_text(signer.public + "\n")
    return signer


def _create(path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft:
        draft.write(os.urandom(32).hex() + "\n")
        draft.flush()
        os.fsync(draft.fileno())
        with suppress(FileExistsError):  # Of two first runs at once, one key wins and both use it.
            os.link(draft.name, path)


def trusted_keys(given: Sequence[str] = ()) -> set[str]:
    """Public keys in hex: those given, else `PHIONYX_MCP_VERIFY_KEY`, else the ones that this machine trusts."""
    if given:
        return {read_key(source, "--key").hex() for source in given}
    if source := os.environ.get(settings.VERIFY_KEY):
        return {read_key(source, settings.VERIFY_KEY).hex()}
    keys = {read_key(str(path), str(path)).hex() for path in settings.keys_folder().glob("*.pub")}
    if os.environ.get(settings.SIGNING_KEY):
        keys.add(load_signer().public)
    return keys
