"""Altcha's proof of work: the search worker asks the supervisor, which shares the work out."""

from dsh_network.protocol.framing import message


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
