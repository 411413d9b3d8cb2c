"""Keeps mojeek-free supplied with a cookie: the operator's, the stored one, or one earned now."""

from collections import OrderedDict
from pathlib import Path

import orjson
import trio

from dsh_network.protocol.errors import NetworkError
from dsh_network.protocol.messages.proof import ExpectSolve, Proof, Solve
from dsh_network.protocol.messages.search import Earned, Manner, Target
from dsh_network.protocol.urls import parse_url
from dsh_network.workers.search import altcha, cookie_file
from dsh_network.workers.search.cookie_file import Cookie
from dsh_network.workers.search.flights import Flights
from dsh_network.workers.search.gates import Gate
from dsh_network.workers.search.sender import Sender
from dsh_network.workers.serve import Ask

# Of refused cookies, and of earned ones. Callers bring their own cookies and endpoints, so there is a limit.
REMEMBERED = 1000


class MojeekPass:
    def __init__(self, nursery: trio.Nursery, sender: Sender, ask_supervisor: Ask, path: Path) -> None:
        self._solves = Flights[Earned](nursery)
        self._sender = sender
        self._ask_supervisor = ask_supervisor
        self._path = path
        self._earned: OrderedDict[str, Cookie] = OrderedDict()  # these serve even if the file cannot be written
        self._refused: OrderedDict[tuple[str, str], None] = OrderedDict()

    def cookie_at_hand(self, target: Target) -> str:
        """One that is not known to be stale. Empty if there is none."""
        site = _site(target)
        given = altcha.cookie_from(target.key) if target.key else None
        for cookie in (given, self._earned.get(site), cookie_file.load(self._path, site)):
            if cookie and cookie.is_usable and (site, cookie.pair) not in self._refused:
                return cookie.pair
        return ""

    async def cookie(self, target: Target, manner: Manner, gate: Gate) -> tuple[str, tuple[str, ...]]:
        """The cookie at hand or else a new one, and any warnings from earning it."""
        if cookie := self.cookie_at_hand(target):
            return cookie, ()
        gate.refuse_if_resting()
        earned = await self.earn(target, manner, gate)
        return earned.cookie, earned.warnings

    def note_refused(self, target: Target, cookie: str) -> None:
        self._refused[_site(target), cookie] = None
        if len(self._refused) > REMEMBERED:
            self._refused.popitem(last=False)

    async def earn(self, target: Target, manner: Manner, gate: Gate) -> Earned:
        key = target.endpoint, manner.policy, manner.headers
        flight = self._solves.find(key)
        if flight is None or flight.done.is_set():
            flight = self._solves.start(key, lambda: self._solve(target, manner))
        try:
            with self._solves.hold(flight):
                return await flight.result()
        except NetworkError as error:
            told = gate.note_failure(error)
            if error.code not in ("blocked_host", "blocked_address"):  # one call's own guards rest nobody else
                gate.rest(error, gate.pace)  # else every search would ask for another challenge at once
            raise told from None

    async def _solve(self, target: Target, manner: Manner) -> Earned:
        await self._ask_supervisor(ExpectSolve())
        challenge = altcha.read_challenge(await self._sender.send(target, manner, altcha.CHALLENGE_REQUEST))
        proof: Proof = await self._ask_supervisor(Solve(orjson.dumps(challenge["parameters"])))
        cookie = altcha.read_cookie(await self._sender.send(target, manner, altcha.verify_request(challenge, proof)))
        warnings = await self._keep(_site(target), cookie)
        return Earned(cookie.pair, cookie.expires_at, proof.counter, proof.solve_ms, proof.attempts, warnings)

    async def _keep(self, site: str, cookie: Cookie) -> tuple[str, ...]:
        self._refused.pop((site, cookie.pair), None)
        self._earned[site] = cookie
        if len(self._earned) > REMEMBERED:
            self._earned.popitem(last=False)
        try:
            await trio.to_thread.run_sync(cookie_file.save, self._path, site, cookie)
        except OSError as error:
            return (f"the cookie will not outlive this process: {error.strerror}; check DSH_NETWORK_STATE_DIR",)
        return ()


def _site(target: Target) -> str:
    """The endpoint without any password."""
    return parse_url(target.endpoint).href.rstrip("/")
