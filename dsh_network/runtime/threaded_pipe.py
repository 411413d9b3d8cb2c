"""A trio stream over a blocking pipe, for systems whose pipes cannot be polled."""

from typing import IO

import trio

READ_BYTES = 1 << 16


class ThreadedPipe(trio.abc.Stream):
    def __init__(self, pipe: IO[bytes]) -> None:
        self._pipe = pipe
        # Its own, so that a read that waits for long never takes a thread from name lookups.
        self._threads = trio.CapacityLimiter(1)

    async def receive_some(self, max_bytes: int | None = None) -> bytes:
        size = max_bytes or READ_BYTES
        try:
            return await trio.to_thread.run_sync(self._pipe.read, size, abandon_on_cancel=True, limiter=self._threads)
        except OSError as error:
            raise trio.BrokenResourceError from error

    async def send_all(self, data: bytes | bytearray | memoryview) -> None:
        rest = memoryview(data)
        try:
            while rest:
                sent = await trio.to_thread.run_sync(
                    self._pipe.write, rest, abandon_on_cancel=True, limiter=self._threads
                )
                rest = rest[sent:]
        except OSError as error:
            raise trio.BrokenResourceError from error

    async def wait_send_all_might_not_block(self) -> None:
        await trio.lowlevel.checkpoint()

    async def aclose(self) -> None:
        self._pipe.close()
        await trio.lowlevel.checkpoint()
