"""Reading and writing bytes that may lie in a file."""

import contextlib
import os

from dsh_network.protocol.errors import NetworkError
from dsh_network.protocol.messages.blob import Blob


def read(blob: Blob, start: int = 0, end: int | None = None) -> bytes:
    if isinstance(blob, bytes):
        return blob[start:end]
    with open(blob, "rb") as file:
        file.seek(start)
        return file.read(-1 if end is None else end - start)


def write(path: str, data: bytes) -> Blob:
    try:
        with open(path, "wb") as file:
            file.write(data)
    except OSError as error:
        discard(path)
        raise disk_error(error) from None
    return path


def discard(blob: Blob | None) -> None:
    if isinstance(blob, str):
        with contextlib.suppress(OSError):
            os.unlink(blob)


def disk_error(error: OSError) -> NetworkError:
    where = f" {os.path.dirname(error.filename) or error.filename}" if error.filename else ""
    return NetworkError("disk", f"cannot write to disk{where}: {error.strerror}")
