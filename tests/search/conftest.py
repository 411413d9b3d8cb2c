import pytest

from tests.search.stand_ins import NO_PACE, Mojeek, StandIns
from tests.support.server import running_server

# So long that a busy machine never sets off a hedge.
NO_HEDGE_MS = 60_000


@pytest.fixture(scope="session")
def search_server(own_environment):
    with running_server(engine_pace_ms=NO_PACE, search_hedge_ms=NO_HEDGE_MS) as server:
        yield server


@pytest.fixture
def engines(origin, search_server):
    return StandIns(origin, search_server)


@pytest.fixture
def mojeek(engines):
    return Mojeek(engines)
