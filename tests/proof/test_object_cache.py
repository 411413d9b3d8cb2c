import sys

import pytest

from dsh_network.workers.mojeek_pow.object_cache import cached

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="XDG_CACHE_HOME and modes are POSIX")


@pytest.fixture
def stored(cache_home):
    cached("recipe", lambda: b"first")
    (path,) = cache_home.glob("dsh-network/compiled/*")
    return path


def test_code_is_kept_by_its_recipe(stored):
    assert cached("recipe", lambda: b"second") == b"first"
    assert cached("another", lambda: b"second") == b"second"


@pytest.mark.parametrize("damage", [lambda _: b"", lambda data: data[:-1], lambda data: data[:-1] + b"?"])
def test_a_damaged_file_is_replaced(stored, damage):
    stored.write_bytes(damage(stored.read_bytes()))
    assert cached("recipe", lambda: b"second") == b"second"
    assert cached("recipe", lambda: b"third") == b"second"


def test_a_folder_that_others_can_write_is_left_alone(stored):
    before = stored.read_bytes()
    stored.parent.chmod(0o777)
    assert cached("recipe", lambda: b"second") == b"second"
    assert stored.read_bytes() == before


def test_it_builds_where_no_folder_can_be_made(cache_home):
    cache_home.write_text("a file")
    assert cached("recipe", lambda: b"code") == b"code"
