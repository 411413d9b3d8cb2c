"""Solves an Altcha challenge: checks how much work it asks for, then shares its counters among a pool."""

import math
import re
import time
from typing import Any

import orjson
import trio

from dsh_network.protocol.errors import NetworkError, as_network_error
from dsh_network.protocol.messages.proof import Match, Proof, Puzzle, Solve, TryCounters
from dsh_network.supervisor.pool import Pool

HASH_NAMES = {"PBKDF2/SHA-256": "sha256", "PBKDF2/SHA-384": "sha384", "PBKDF2/SHA-512": "sha512"}
DIGEST_BYTES = {"sha256": 32, "sha384": 48, "sha512": 64}
DEFAULT_KEY_BYTES = 32

# The server sets the work, so all of it is bounded. A real challenge has cost 8000 and a counter in the hundreds.
MAX_PARAMETER_BYTES = 65_536
MAX_KEY_BYTES = 1024
MAX_HEX_DIGITS = 2 * MAX_KEY_BYTES
MAX_KEY_ITERATIONS = 200_000  # one key cannot be interrupted
MAX_COUNTERS = 1_000_000
MAX_TOTAL_ITERATIONS = 200_000_000
MAX_SECONDS = 20

# A run is what a worker still finishes after a find or a cancellation: about 30 ms.
RUN_ITERATIONS = 131_072
RUN_COUNTERS = 1024  # at a low cost, Python's share of a key outweighs the iterations
# The widest vectors hold this many counters, so a run is a multiple of it where it can be.
LANES = 16


async def solve(pool: Pool, request: Solve) -> Proof:
    """The lowest counter that matches. Anything malformed or past a bound is `proof_refused`."""
    began = time.monotonic()
    puzzle = read_puzzle(request.parameters)
    search = _Search(pool, puzzle)
    try:
        with trio.move_on_after(MAX_SECONDS):
            async with trio.open_nursery() as nursery:
                for _ in range(pool.size):
                    nursery.start_soon(search.keep_a_worker_busy)
    except ExceptionGroup as errors:
        raise as_network_error(errors) from None
    if search.best is None:
        bound = f"{search.limit} counters" if search.attempts == search.limit else f"{MAX_SECONDS} s"
        raise _refusal(f"no solution within {bound}")
    return Proof(
        search.best.counter, search.best.derived_key, search.attempts, round((time.monotonic() - began) * 1000)
    )


def read_puzzle(parameters: bytes) -> Puzzle:
    if len(parameters) > MAX_PARAMETER_BYTES:
        raise _refusal(f"its parameters are over {MAX_PARAMETER_BYTES} bytes")
    try:
        fields = orjson.loads(parameters)
    except orjson.JSONDecodeError:
        fields = None
    if not isinstance(fields, dict):
        raise _refusal("its parameters are not a JSON object")
    algorithm = fields.get("algorithm")
    if not isinstance(algorithm, str) or algorithm not in HASH_NAMES:
        raise _refusal(f"its algorithm is not one of {', '.join(HASH_NAMES)}")
    puzzle = Puzzle(
        HASH_NAMES[algorithm],
        _bytes(fields, "nonce"),
        _bytes(fields, "salt"),
        _whole(fields, "cost", MAX_KEY_ITERATIONS),
        _whole({"keyLength": DEFAULT_KEY_BYTES} | fields, "keyLength", MAX_KEY_BYTES),
        _hex(fields, "keyPrefix"),
    )
    if len(puzzle.key_prefix) > 2 * puzzle.key_length:
        raise _refusal("its keyPrefix is longer than its key")
    if _key_iterations(puzzle) > MAX_KEY_ITERATIONS:
        raise _refusal(f"its cost and keyLength come to over {MAX_KEY_ITERATIONS} iterations a key")
    return puzzle


class _Search:
    """Hands out runs of counters in order. A match ends the runs above it; those below may hold a lower one."""

    def __init__(self, pool: Pool, puzzle: Puzzle) -> None:
        self.best: Match | None = None
        self.attempts = 0
        self.limit = min(MAX_COUNTERS, MAX_TOTAL_ITERATIONS // _key_iterations(puzzle))
        length = min(RUN_ITERATIONS // _key_iterations(puzzle), RUN_COUNTERS)
        length = length // LANES * LANES or max(length, 1)
        self._runs = (TryCounters(puzzle, at, min(at + length, self.limit)) for at in range(0, self.limit, length))
        self._pool = pool
        self._running: dict[int, trio.CancelScope] = {}  # by first counter

    async def keep_a_worker_busy(self) -> None:
        while self.best is None and (run := next(self._runs, None)):
            with trio.CancelScope() as self._running[run.start]:
                match: Match | None = await self._pool.ask(run)
                self.attempts += (match.counter + 1 if match else run.stop) - run.start
                if match:
                    self._found(match)
            del self._running[run.start]

    def _found(self, match: Match) -> None:
        if self.best is None or match.counter < self.best.counter:
            self.best = match
        for start, scope in self._running.items():
            if start > match.counter:
                scope.cancel()


def _key_iterations(puzzle: Puzzle) -> int:
    # PBKDF2 pays its cost again for each digest that the key is long.
    return puzzle.cost * math.ceil(puzzle.key_length / DIGEST_BYTES[puzzle.hash_name])


def _whole(fields: dict[str, Any], name: str, most: int) -> int:
    value = fields.get(name)
    if type(value) is not int or not 1 <= value <= most:
        raise _refusal(f"its {name} is not a whole number from 1 to {most}")
    return value


def _hex(fields: dict[str, Any], name: str) -> str:
    value = fields.get(name)
    if not isinstance(value, str) or len(value) > MAX_HEX_DIGITS or not re.fullmatch("[0-9a-fA-F]*", value):
        raise _refusal(f"its {name} is not hex of at most {MAX_HEX_DIGITS} digits")
    return value.lower()


def _bytes(fields: dict[str, Any], name: str) -> bytes:
    if len(digits := _hex(fields, name)) % 2:
        raise _refusal(f"its {name} has an odd number of hex digits")
    return bytes.fromhex(digits)


def _refusal(cause: str) -> NetworkError:
    return NetworkError("proof_refused", f"the proof-of-work challenge was refused: {cause}; use another engine")
