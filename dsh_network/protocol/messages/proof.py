"""Altcha's proof of work: the search worker asks the supervisor, which shares the work out."""

from dsh_network.protocol.framing import message


@message
class ExpectSolve:
    """A challenge is being fetched, so the solvers can start meanwhile. Answered by None, at once."""


@message
class Solve:
    """Answered by a Proof, or refused with `proof_refused`."""

    parameters: bytes  # the challenge's `parameters` object, as JSON


@message
class Proof:
    counter: int
    derived_key: str  # the whole key, in hex
    attempts: int
    solve_ms: int


@message
class Puzzle:
    """A challenge's parameters, checked."""

    hash_name: str  # as hashlib spells it
    nonce: bytes
    salt: bytes
    cost: int
    key_length: int
    key_prefix: str  # lower-case hex, of any length


@message
class TryCounters:
    """Answered by the lowest Match among the counters, or by None."""

    puzzle: Puzzle
    start: int
    stop: int


@message
class Match:
    counter: int
    derived_key: str
