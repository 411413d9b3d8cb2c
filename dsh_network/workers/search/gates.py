"""Each engine's pace and rest, which bind every caller."""

import math
from collections import OrderedDict
from collections.abc import Mapping

import trio

from dsh_network.protocol.engines import ENGINES, normalise_id
from dsh_network.protocol.errors import NetworkError
from dsh_network.protocol.messages.search import Target
from dsh_network.workers.search import outcomes

RESTING_CODES = ("engine_blocked", "rate_limited")
LONGEST_GROWN_REST_SECONDS = 900
# A plan that is spent for the month can be topped up long before that.
LONGEST_ASKED_REST_SECONDS = 3600
# A turn is of use only with time left for the request: this long, or half of what a short call has.
REQUEST_SECONDS = 1
# Callers bring their own keys and endpoints. Past this many gates, those with nothing to remember are dropped.
KEPT_GATES = 1000

Ticket = trio.Event  # a place in the queue, set when it is the first


class Gate:
    """Guards one engine at one endpoint under one credential."""

    def __init__(self, pace: float, first_rest: float) -> None:
        self.pace = pace
        self.queue: OrderedDict[Ticket, None] = OrderedDict()
        self.cause: NetworkError | None = None  # of the last rest
        self._first_rest = self._next_rest = first_rest
        self._next_turn = self._rest_ends = -math.inf
        self._rest_began = trio.Event()

    @property
    def rest_ms(self) -> int:
        return math.ceil(max(self._rest_ends - trio.current_time(), 0) * 1000)

    @property
    def is_idle(self) -> bool:
        return not self.queue and trio.current_time() >= max(self._next_turn, self._rest_ends)

    def refuse_if_resting(self) -> None:
        if self.cause and (rest_ms := self.rest_ms):
            message = f"skipped, resting for {math.ceil(rest_ms / 1000)} s more after: {self.cause}"
            raise NetworkError(self.cause.code, message, self.cause.retryable, rest_ms)

    def refuse_if_late(self, deadline: float, ticket: Ticket | None = None) -> None:
        """Raise unless the turn of `ticket`, or else of a newcomer, comes in time."""
        now = trio.current_time()
        ahead = len(self.queue) if ticket is None else list(self.queue).index(ticket)
        wait, left = max(self._next_turn - now, 0) + ahead * self.pace, deadline - now
        if wait and wait > left - min(REQUEST_SECONDS, left / 2):
            pace = f"one request in {round(self.pace * 1000)} ms (DSH_NETWORK_ENGINE_PACE_MS)"
            raise outcomes.rate_limited(f"at our pace of {pace} its turn would come too late", math.ceil(wait * 1000))

    def join(self) -> Ticket:
        ticket = Ticket()
        self.queue[ticket] = None
        self._wake_first()
        return ticket

    def leave(self, ticket: Ticket) -> None:
        self.queue.pop(ticket, None)
        self._wake_first()

    async def take_turn(self, ticket: Ticket) -> None:
        await self.wait_for_turn(ticket)
        self.note_request()
        self.leave(ticket)

    async def wait_for_turn(self, ticket: Ticket) -> None:
        """Those behind `ticket` wait until it leaves."""
        await ticket.wait()
        while trio.current_time() < self._next_turn and not self.rest_ms:
            with trio.move_on_at(self._next_turn):
                await self._rest_began.wait()
        self.refuse_if_resting()

    def note_request(self) -> None:
        """Call it just before sending. It refuses during a rest."""
        self.refuse_if_resting()
        self._next_turn = trio.current_time() + self.pace

    def note_answer(self) -> None:
        if not self.rest_ms:
            self._next_rest = self._first_rest

    def note_failure(self, error: NetworkError) -> NetworkError:
        """Rest if the engine refused us. Returns the error, with the length of any rest."""
        if error.code not in RESTING_CODES:
            return error
        if error.retry_after_ms:
            self.rest(error, min(error.retry_after_ms / 1000, LONGEST_ASKED_REST_SECONDS))
        elif not self.rest_ms:  # requests that were out together count as one refusal
            self.rest(error, self._next_rest)
            self._next_rest = min(self._next_rest * 2, LONGEST_GROWN_REST_SECONDS)
        return NetworkError(error.code, error.message, error.retryable, self.rest_ms)

    def rest(self, cause: NetworkError, seconds: float) -> None:
        if (ends := trio.current_time() + seconds) > self._rest_ends:
            self.cause, self._rest_ends = NetworkError(*cause.args), ends  # a copy, as a traceback holds the reply
            self._rest_began.set()
            self._rest_began = trio.Event()

    def _wake_first(self) -> None:
        if self.queue:
            next(iter(self.queue)).set()


class Gates:
    def __init__(self, pace_ms: Mapping[str, float]) -> None:
        self._pace_ms = {each.id: float(each.pace_ms) for each in ENGINES.values()}
        self._pace_ms |= {normalise_id(name): gap for name, gap in pace_ms.items()}
        self._gates: dict[tuple[str, str, str], Gate] = {}
        self._prune_at = KEPT_GATES

    def of(self, target: Target) -> Gate:
        name = target.engine, target.endpoint, target.key
        if name not in self._gates:
            if len(self._gates) >= self._prune_at:
                self._gates = {each: gate for each, gate in self._gates.items() if not gate.is_idle}
                self._prune_at = max(KEPT_GATES, 2 * len(self._gates))
            self._gates[name] = Gate(self._pace_ms[target.engine] / 1000, ENGINES[target.engine].first_rest_ms / 1000)
        return self._gates[name]

    def states(self) -> tuple[dict[str, object], ...]:
        """An engine shows as resting if it does at any endpoint or under any key."""
        return tuple(map(self._state, ENGINES))

    def _state(self, engine: str) -> dict[str, object]:
        gates = [gate for name, gate in self._gates.items() if name[0] == engine]
        rest_ms, cause = max(((gate.rest_ms, gate.cause.code) for gate in gates if gate.cause), default=(0, ""))
        return {
            "engine": engine,
            "state": "resting" if rest_ms else "ready",
            "restMs": rest_ms,
            "cause": cause if rest_ms else "",
            "queued": sum(len(gate.queue) for gate in gates),
            "paceMs": round(self._pace_ms[engine]),
        }
