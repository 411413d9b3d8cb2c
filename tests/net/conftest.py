import pytest
import trustme

from tests.net.support import World, server_context
from tests.support.origin import running_origin


@pytest.fixture
def world():
    return World()


@pytest.fixture
async def client(world, trust):
    async with world.client(trust) as client:
        yield client


@pytest.fixture(scope="session")
def authority():
    return trustme.CA()


@pytest.fixture(scope="session")
def trust(authority):
    with authority.cert_pem.tempfile() as path:
        yield {"SSL_CERT_FILE": path}


@pytest.fixture
def secure(authority, world):
    """The origin behind https://example.com and https://www.example.com."""
    with running_origin(server_context(authority, "example.com", "www.example.com", "127.0.0.1")) as origin:
        world.ports[443] = origin.port
        yield origin


@pytest.fixture
def plain(origin, world):
    """The origin behind every http:// name."""
    world.ports[80] = origin.port
    return origin
