"""The folder that downloads go to, and claiming a name in it."""

import os
import stat
import tempfile

from dsh_network.protocol.errors import NetworkError
from dsh_network.runtime import system
from dsh_network.workers.fetch.names import Name

MAX_NUMBER = 999


def prepare(root: str) -> None:
    """Make the root if it is absent. Refuse one that would put files where somebody else chose."""
    is_shared = os.path.dirname(root) == tempfile.gettempdir()
    remedy = "remove it, set TMPDIR to another folder, or use --dest workspace" if is_shared else "make it a folder"
    if not os.path.lexists(root):
        os.makedirs(root, mode=0o700 if is_shared else 0o777, exist_ok=True)
    info = os.lstat(root)
    if not stat.S_ISDIR(info.st_mode):
        raise NetworkError("disk", f"cannot save in {root}: it is a link or a file; {remedy}")
    if is_shared and system.is_another_users(root):
        raise NetworkError("disk", f"cannot save in {root}: it belongs to another user; {remedy}")


def publish(part: str, root: str, name: Name) -> str:
    """Give a finished file the first free name, and return its path. Nothing is ever replaced."""
    for number in range(MAX_NUMBER + 1):
        path = os.path.join(root, name.numbered(number))
        try:
            _claim(part, path)
        except FileExistsError:
            continue
        return path
    raise NetworkError(
        "disk", f"{name.numbered(0)} to {name.numbered(MAX_NUMBER)} all exist in {root}; give another --filename"
    )


def _claim(part: str, path: str) -> None:
    try:
        os.link(part, path)
    except FileExistsError:
        raise
    except OSError:  # FAT and many network shares have no hard links
        open(path, "xb").close()
        try:
            os.replace(part, path)
        except OSError:
            os.unlink(path)
            raise
