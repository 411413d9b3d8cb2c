"""Asks one engine one question: in its turn, once for all who have the same question, and never during a rest."""

import contextlib
import functools
from collections.abc import Awaitable, Callable

import trio

from dsh_network.protocol.errors import NetworkError
from dsh_network.protocol.messages.search import Manner, Search, Target
from dsh_network.workers.search import outcomes, tidy
from dsh_network.workers.search.driver import Driver, Outgoing, Page, Plan, Question, Reply
from dsh_network.workers.search.engines import driver_for, mojeek_free
from dsh_network.workers.search.flights import Flights
from dsh_network.workers.search.gates import Gate, Gates, Ticket
from dsh_network.workers.search.mojeek_pass import MojeekPass
from dsh_network.workers.search.sender import Sender


def plan_for(target: Target, search: Search) -> Plan:
    """With the warnings about this engine's options and about a query that is too long for it."""
    driver = driver_for(target.engine)
    query = " ".join(search.query[: driver.query_chars].split()[: driver.query_words])
    plan = driver.plan(Question(query, search.count, dict(target.options), bool(target.key)))
    cut = () if query == search.query else (f"the query was cut to its first {len(query)} characters",)
    return plan._replace(warnings=(*target.warnings, *cut, *plan.warnings))


class Asker:
    def __init__(self, nursery: trio.Nursery, sender: Sender, gates: Gates, mojeek: MojeekPass) -> None:
        self._flights = Flights[Page](nursery)
        self._sender = sender
        self._gates = gates
        self._mojeek = mojeek

    async def ask(
        self, target: Target, plan: Plan, search: Search, deadline: float, holds: contextlib.ExitStack
    ) -> Page:
        """The flight is held until `holds` closes, so that a like search that comes later skips what has failed."""
        gate, manner = self._gates.of(target), search.manner
        key = target.engine, target.endpoint, target.is_trusted, target.key, plan.requests, manner
        flight = self._flights.find(key)
        if flight and flight.done.is_set():
            if not search.fresh:
                return await flight.result()
            flight = None
        if flight is None:
            gate.refuse_if_resting()
            gate.refuse_if_late(deadline)
            ticket = gate.join()
            work = functools.partial(self._fly, target, plan, manner, gate, ticket)
            flight = self._flights.start(key, work, ticket)
        elif flight.ticket in gate.queue:
            gate.refuse_if_late(deadline, flight.ticket)
        holds.enter_context(self._flights.hold(flight))
        return await flight.result()

    async def _fly(self, target: Target, plan: Plan, manner: Manner, gate: Gate, ticket: Ticket) -> Page:
        driver = driver_for(target.engine)
        try:
            if target.engine == "mojeek-free":
                return await self._ask_mojeek(target, plan.requests[0], manner, gate, ticket)
            await gate.take_turn(ticket)
        finally:
            gate.leave(ticket)
        send = functools.partial(self._sender.send, target, manner, key=target.key)
        return await _gather(driver, plan.requests, send, gate, target.key)

    async def _ask_mojeek(self, target: Target, request: Outgoing, manner: Manner, gate: Gate, ticket: Ticket) -> Page:
        _, warnings = await self._mojeek.cookie(target, manner, gate)
        await gate.wait_for_turn(ticket)
        if not self._mojeek.cookie_at_hand(target):
            # It was refused during the wait. Keep the queue standing, or all of it would leave as the solve ends.
            _, warnings = await self._mojeek.cookie(target, manner, gate)
            await gate.wait_for_turn(ticket)
        gate.leave(ticket)
        for is_last_try in (False, True):
            cookie, more = await self._mojeek.cookie(target, manner, gate)
            gate.note_request()
            try:
                reply = await self._sender.send(target, manner, request, cookie)
                if not mojeek_free.is_challenge(reply):
                    page = tidy.tidy(mojeek_free.parse(reply), mojeek_free.DRIVER, cookie)
                    break
                self._mojeek.note_refused(target, cookie)
                if is_last_try:
                    raise outcomes.blocked("Mojeek met a new cookie with another challenge")
            except NetworkError as error:
                raise gate.note_failure(tidy.scrubbed(error, cookie)) from None
        gate.note_answer()
        return page._replace(warnings=(*warnings, *more))


async def _gather(
    driver: Driver, requests: tuple[Outgoing, ...], send: Callable[[Outgoing], Awaitable[Reply]], gate: Gate, key: str
) -> Page:
    """Send the requests together. If some fail, the hits of the others stand, with a note."""
    pages: dict[Outgoing, Page] = {}
    errors: dict[Outgoing, NetworkError] = {}

    async def read(request: Outgoing) -> None:
        try:
            pages[request] = driver.parse(await send(request))
        except NetworkError as error:
            errors[request] = gate.note_failure(tidy.scrubbed(error, key))

    async with trio.open_nursery() as nursery:
        for request in requests:
            nursery.start_soon(read, request)
    if errors and not any(page.hits for page in pages.values()):
        raise next(errors[request] for request in requests if request in errors)
    gate.note_answer()
    page = driver.merge({request: pages[request] for request in requests if request in pages})
    gaps = (f"{request.path} failed, so its hits are missing: {error}" for request, error in errors.items())
    return tidy.tidy(page._replace(uncertainty=(*page.uncertainty, *gaps)), driver, key)
