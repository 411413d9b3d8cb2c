"""All that differs between Linux, macOS and Windows."""

import contextlib
import errno
import gc
import math
import os
import signal
import socket
import stat
import struct
import subprocess
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import IO, TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    import ssl

    import trio

# The most that an unprivileged process may ask for. A whole reply fits, so a worker never waits to write one.
PIPE_BYTES = 1 << 20
LOW_PRIORITY = 10
# Freed memory that is kept for the next job, which would otherwise fault every page of it in again.
KEPT_HEAP_BYTES = 12 << 20
# Jobs make many short-lived objects and few cycles, so collecting at the default pace is wasted work.
GC_THRESHOLD = 50_000
# Every call in flight may hold a caller's socket, an origin's socket and a file.
WANTED_OPEN_FILES = 65_536

_PR_SET_PDEATHSIG = 1
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3
_NETLINK_SOCK_DIAG = 4
_SOCK_DIAG_BY_FAMILY = 20


class Vitals(NamedTuple):
    stopped: bool
    memory_bytes: int


def spawn(module: str, args: Sequence[str] = (), env: Mapping[str, str] | None = None) -> subprocess.Popen[bytes]:
    """Start a module of ours with three unbuffered pipes, out of reach of the terminal's Ctrl-C."""
    options: dict[str, Any] = {"start_new_session": True}
    if sys.platform == "win32":
        options = {"creationflags": subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP}
    # -P keeps the working directory, where downloads may lie, off the import path.
    command = [sys.executable, "-P", "-m", module, *args]
    pipe = subprocess.PIPE
    return subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, bufsize=0, env=env, **options)


def pipe_stream(pipe: IO[bytes]) -> "trio.abc.Stream":
    """Take over one end of a pipe for trio."""
    import trio

    if sys.platform == "win32":
        from dsh_network.runtime.threaded_pipe import ThreadedPipe

        return ThreadedPipe(pipe)
    else:  # noqa: RET505 (mypy follows a platform test only through an else)
        if sys.platform == "linux":
            import fcntl

            with contextlib.suppress(OSError):  # the user's quota of pipe memory is spent
                fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, PIPE_BYTES)
        with pipe:
            return trio.lowlevel.FdStream(os.dup(pipe.fileno()))


def is_pipe(fd: int) -> bool:
    """Node gives its children sockets where other programs give pipes."""
    try:
        mode = os.fstat(fd).st_mode
    except OSError:
        return False
    return stat.S_ISFIFO(mode) or stat.S_ISSOCK(mode)


def die_with_parent() -> None:
    """On Linux, even inside a parser. Elsewhere a worker ends when it next reads its closed pipe."""
    if sys.platform == "linux":
        import ctypes

        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)


def favour_throughput() -> None:
    """Call it once a process is ready for jobs."""
    if sys.platform == "linux":
        import ctypes

        if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):  # glibc's
            mallopt(_M_TRIM_THRESHOLD, KEPT_HEAP_BYTES)
            mallopt(_M_MMAP_THRESHOLD, KEPT_HEAP_BYTES // 4)
        # A process that wakes then waits for a busy core, and finds several messages to handle in one turn.
        with contextlib.suppress(OSError):
            if os.sched_getscheduler(0) == os.SCHED_OTHER:
                os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
    gc.freeze()
    gc.set_threshold(GC_THRESHOLD)


def lower_priority() -> None:
    if sys.platform == "win32":
        import psutil

        psutil.Process().nice(psutil.BELOW_NORMAL_PRIORITY_CLASS)
    else:
        os.nice(LOW_PRIORITY)


def cap_memory(limit: int) -> None:
    """On Linux the kernel holds the cap. Elsewhere the supervisor does, from `vitals`."""
    if sys.platform == "linux":
        import resource

        hard = resource.getrlimit(resource.RLIMIT_DATA)[1]
        resource.setrlimit(resource.RLIMIT_DATA, (limit if hard < 0 else min(limit, hard), hard))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def raise_open_file_limit() -> int:
    """Returns the limit."""
    if sys.platform == "win32":
        return WANTED_OPEN_FILES
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = 10_240 if sys.platform == "darwin" else WANTED_OPEN_FILES  # macOS refuses more than its OPEN_MAX
    with contextlib.suppress(OSError, ValueError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted if hard < 0 else min(wanted, hard)), hard))
    return resource.getrlimit(resource.RLIMIT_NOFILE)[0]


def usable_cores() -> int:
    if sys.platform != "linux":
        return os.cpu_count() or 1
    cores = len(os.sched_getaffinity(0))
    with contextlib.suppress(OSError, ValueError), open("/sys/fs/cgroup/cpu.max") as file:
        quota, period = map(int, file.read().split())  # "max" when a container has no quota
        return min(cores, math.ceil(quota / period))
    return cores


def vitals(pids: Iterable[int]) -> dict[int, Vitals]:
    """Blocks: call it off the loop."""
    import psutil

    found = {}
    for pid in pids:
        with contextlib.suppress(psutil.Error, OSError):
            process = psutil.Process(pid)
            found[pid] = Vitals(process.status() == psutil.STATUS_STOPPED, process.memory_info().rss)
    return found


def lock(fd: int) -> bool:
    """Try to take a file's lock. It lasts until the descriptor closes or the process dies."""
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(fd, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(fd, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        return False
    return True


def user_tag() -> str:
    """Tells users' folders apart in a shared temporary folder. Windows gives each user their own."""
    return "user" if sys.platform == "win32" else str(os.geteuid())


def is_another_users(path: str) -> bool:
    return sys.platform != "win32" and os.path.lexists(path) and os.lstat(path).st_uid != os.geteuid()


def is_private_directory(path: str) -> bool:
    info = os.lstat(path)
    if sys.platform == "win32":
        return stat.S_ISDIR(info.st_mode)
    return stat.S_ISDIR(info.st_mode) and info.st_uid == os.geteuid() and not info.st_mode & 0o077


def trusting_context() -> "ssl.SSLContext":
    """A client's TLS context that trusts what the system does."""
    import ssl

    if sys.platform in ("darwin", "win32"):
        import truststore

        return truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    # On Linux truststore reads the whole store again for each handshake.
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.set_default_verify_paths()
    # That call lets SSL_CERT_FILE replace the system's file; here it only adds to it.
    paths = ssl.get_default_verify_paths()
    if paths.cafile != paths.openssl_cafile and os.path.isfile(paths.openssl_cafile):
        context.load_verify_locations(paths.openssl_cafile)
    return context


async def caller_is_our_user(caller: tuple[str, int], server: tuple[str, int]) -> bool:
    """Whether the loopback socket at `caller`, connected to `server`, belongs to this process's user."""
    import trio

    if sys.platform == "linux":
        try:
            return _socket_owner(caller, server) == os.geteuid()
        except OSError as error:  # a sandboxed kernel may lack sock_diag
            if error.errno in (errno.EMFILE, errno.ENFILE):
                raise
    return await trio.to_thread.run_sync(_our_user_holds, caller, server)


def _socket_owner(caller: tuple[str, int], server: tuple[str, int]) -> int | None:
    assert sys.platform == "linux"
    ports = struct.pack("!HH", caller[1], server[1])
    addresses = struct.pack("16s16s", socket.inet_aton(caller[0]), socket.inet_aton(server[0]))
    any_state = no_cookie = 0xFFFFFFFF
    query = struct.pack("=BBxxI", socket.AF_INET, socket.IPPROTO_TCP, any_state)
    query += ports + addresses + struct.pack("=III", 0, no_cookie, no_cookie)
    with socket.socket(socket.AF_NETLINK, socket.SOCK_DGRAM, _NETLINK_SOCK_DIAG) as kernel:
        kernel.send(struct.pack("=IHHII", 16 + len(query), _SOCK_DIAG_BY_FAMILY, 1, 0, 0) + query)
        reply = kernel.recv(4096)
    if struct.unpack_from("=H", reply, 4)[0] != _SOCK_DIAG_BY_FAMILY:
        raise OSError("sock_diag has no answer")
    uid, inode = struct.unpack_from("=II", reply, 80)
    # A closed socket has no inode and reads as root's; a lookup that misses may answer with a listener.
    return uid if inode and reply[20:24] == ports else None


def _our_user_holds(caller: tuple[str, int], server: tuple[str, int]) -> bool:
    import psutil

    user = psutil.Process().username()
    for process in psutil.process_iter(["username"]):
        with contextlib.suppress(psutil.Error):
            if process.info["username"] == user and any(
                (each.laddr, each.raddr) == (caller, server) for each in process.net_connections("tcp4")
            ):
                return True
    return False
