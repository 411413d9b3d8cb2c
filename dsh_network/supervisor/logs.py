"""JSON lines on stderr, written by a thread so that a reader that has stopped cannot stop the server."""

import contextlib
import os
import queue
import threading
import time

import orjson

# Past this many unwritten lines, new ones are dropped and counted.
BACKLOG_LINES = 10_000
FLUSH_SECONDS = 0.2
FLOOD_SECONDS = 1


class Log:
    def __init__(self, enabled: bool) -> None:
        self.dropped = 0
        self._due: dict[str, float] = {}
        self._lines: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._writer = threading.Thread(target=self._drain, daemon=True) if enabled else None
        if self._writer:
            self._writer.start()

    def is_due(self, topic: str) -> bool:
        """True once in FLOOD_SECONDS, for what may happen thousands of times in that time."""
        if is_due := (now := time.monotonic()) >= self._due.get(topic, 0):
            self._due[topic] = now + FLOOD_SECONDS
        return is_due

    def write(self, event: str, **fields: object) -> None:
        """Callers give no secret, path or query string."""
        if self._lines.qsize() >= BACKLOG_LINES:
            self.dropped += 1
        elif self._writer:
            line = {"time": round(time.time(), 3), "event": event, **fields}
            self._lines.put(orjson.dumps(line, option=orjson.OPT_APPEND_NEWLINE))

    def close(self) -> None:
        if self._writer:
            self._lines.put(b"")
            self._writer.join(FLUSH_SECONDS)

    def _drain(self) -> None:
        while line := self._lines.get():
            with contextlib.suppress(OSError):
                os.write(2, line)
