"""How facts are stored: compressed MessagePack. It holds only data, so a planted index runs no code."""

import zlib
from typing import Any

MAX_UNPACKED_BYTES = 64 << 20


class DamagedError(Exception):
    """The index holds something that we did not write."""


def pack(value: object) -> bytes:
    import msgpack

    return zlib.compress(msgpack.packb(value), 1)


def unpack(blob: bytes) -> Any:
    """The reverse of `pack`, with every sequence as a tuple."""
    import msgpack

    stream = zlib.decompressobj()
    try:
        data = stream.decompress(blob, MAX_UNPACKED_BYTES)
        if not stream.eof:
            raise ValueError("cut short, or too large")
        return msgpack.unpackb(data, use_list=False, strict_map_key=False)
    except (zlib.error, ValueError, TypeError) as error:
        raise DamagedError(f"unreadable facts: {error}") from None
