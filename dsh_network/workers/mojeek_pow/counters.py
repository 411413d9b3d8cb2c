"""Tries a run of counters. Every answer comes from hashlib; vectors only rule counters out."""

import functools
import hashlib
from collections.abc import Iterator
from typing import TYPE_CHECKING

from dsh_network.protocol.messages.proof import Match, Puzzle, TryCounters

if TYPE_CHECKING:
    from dsh_network.workers.mojeek_pow.simd import Kernel

COUNTER_BYTES = 4
# A vector of keys takes as long as about three from hashlib, however few of its lanes are in use.
SIMD_LEAST_COUNTERS = 4
# Below this cost, loading LLVM and filling the lanes take longer than vectors are likely to save.
SIMD_LEAST_COST = 1000


def first_match(run: TryCounters) -> Match | None:
    puzzle = run.puzzle
    for counter in _candidates(puzzle, range(run.start, run.stop)):
        password = _password(puzzle, counter)
        key = hashlib.pbkdf2_hmac(puzzle.hash_name, password, puzzle.salt, puzzle.cost, puzzle.key_length).hex()
        if key.startswith(puzzle.key_prefix):
            return Match(counter, key)
    return None


def _candidates(puzzle: Puzzle, counters: range) -> Iterator[int]:
    vectors_win = (
        puzzle.hash_name == "sha256" and puzzle.cost >= SIMD_LEAST_COST and len(counters) >= SIMD_LEAST_COUNTERS
    )
    if not (vectors_win and (kernel := _kernel())):
        yield from counters
        return
    for at in range(0, len(counters), kernel.lanes):
        group = counters[at : at + kernel.lanes]
        blocks = kernel.first_blocks([_password(puzzle, counter) for counter in group], puzzle.salt, puzzle.cost)
        for counter, block in zip(group, blocks, strict=True):
            if block.hex().startswith(puzzle.key_prefix[: 2 * len(block)]):
                yield counter


def _password(puzzle: Puzzle, counter: int) -> bytes:
    return puzzle.nonce + counter.to_bytes(COUNTER_BYTES)


@functools.cache
def _kernel() -> "Kernel | None":
    try:
        from dsh_network.workers.mojeek_pow import simd

        return simd.load()
    except (ImportError, OSError, RuntimeError):  # no llvmlite, or a system that forbids generated code
        return None
