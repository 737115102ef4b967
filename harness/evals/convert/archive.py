"""A zip archive of very many small members.

`zipfile` spends more time on each member than it takes to check and convert an envelope, and keeps 900 bytes of memory
for it. This writes each member in one piece, and keeps the directory on disk until the end.
"""

import shutil
import struct
import tempfile
import zlib
from collections.abc import Iterable
from typing import IO

_LIMIT = 0xFFFFFFFF
"""A size or an offset from here on goes in a ZIP64 field."""
_OVERFLOW = 0xFFFFFFFF
_VERSION, _UTF8, _DEFLATE, _DATE = 45, 0x800, 8, 0x21
_MADE_ON_UNIX, _MODE = 0x300 | _VERSION, 0o100644 << 16


class Archive:
    def __init__(self, file: IO[bytes], directory: IO[bytes]) -> None:
        """Both files start empty. `directory` is scratch space."""
        self._file, self._directory = file, directory
        self._offset = self._count = 0

    def add(self, name: str, data: bytes) -> None:
        packed = zlib.compress(data, 1, -zlib.MAX_WBITS)
        self._announce(name, zlib.crc32(data), len(data), len(packed))
        self._file.write(packed)

    def add_long(self, name: str, pieces: Iterable[bytes]) -> None:
        packer, crc, size = zlib.compressobj(1, wbits=-zlib.MAX_WBITS), 0, 0
        with tempfile.TemporaryFile() as packed:
            for piece in pieces:
                crc, size = zlib.crc32(piece, crc), size + len(piece)
                packed.write(packer.compress(piece))
            packed.write(packer.flush())
            self._announce(name, crc, size, packed.tell())
            self._copy(packed)

    def finish(self) -> None:
        count, size, start = self._count, self._directory.tell(), self._offset
        self._copy(self._directory)
        if count >= 0xFFFF or start + size >= _LIMIT:
            end = struct.pack("<4sQ2H2I4Q", b"PK\6\6", 44, _MADE_ON_UNIX, _VERSION, 0, 0, count, count, size, start)
            self._file.write(end + struct.pack("<4sIQI", b"PK\6\7", 0, start + size, 1))
            count, size, start = 0xFFFF, _OVERFLOW, _OVERFLOW
        self._file.write(struct.pack("<4s4H2IH", b"PK\5\6", 0, 0, count, count, size, start, 0))

    def _announce(self, name: str, crc: int, size: int, packed: int) -> None:
        """Write a member's header, and its entry in the directory."""
        path, offset, sizes, local, central = name.encode(), self._offset, (packed, size), b"", b""
        if max(size, packed, offset) >= _LIMIT:
            local, central = (
                struct.pack("<2H2Q", 1, 16, size, packed),
                struct.pack("<2H3Q", 1, 24, size, packed, offset),
            )
            offset, sizes = _OVERFLOW, (_OVERFLOW, _OVERFLOW)
        shared = struct.pack("<5H3IH", _VERSION, _UTF8, _DEFLATE, 0, _DATE, crc, *sizes, len(path))
        header = b"PK\3\4" + shared + struct.pack("<H", len(local)) + path + local
        place = struct.pack("<4H2I", len(central), 0, 0, 0, _MODE, offset)
        self._file.write(header)
        self._directory.write(struct.pack("<4sH", b"PK\1\2", _MADE_ON_UNIX) + shared + place + path + central)
        self._offset += len(header) + packed
        self._count += 1

    def _copy(self, source: IO[bytes]) -> None:
        source.seek(0)
        shutil.copyfileobj(source, self._file)
