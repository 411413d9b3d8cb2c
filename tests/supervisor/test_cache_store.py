from hypothesis import given
from hypothesis import strategies as st

from dsh_network.cache_actor.store import ENTRY_OVERHEAD_BYTES, TEXT_LIFETIME_SECONDS, Result, Store


def test_results_leave_least_recently_used_first():
    store = Store(2 * (100 + ENTRY_OVERHEAD_BYTES), 0)
    store.add_result("a", Result("A", 100, 9))
    store.add_result("b", Result("B", 100, 9))
    store.result("a", 0)
    store.add_result("c", Result("C", 100, 9))
    assert [bool(store.result(key, 0)) for key in "abc"] == [True, False, True]
    assert store.result("a", 9) is None


def test_a_text_lives_from_its_last_use_and_a_hit_on_its_page_is_a_use():
    store = Store(1 << 20, 0)
    store.add_text("id", b"a\0", 1, now=0)
    store.add_result("page", Result("P", 1, 10_000, 1, "id"))
    assert store.result("page", TEXT_LIFETIME_SECONDS - 1)
    store.expire(TEXT_LIFETIME_SECONDS + 1)
    assert store.text("id", TEXT_LIFETIME_SECONDS + 1)
    store.expire(3 * TEXT_LIFETIME_SECONDS)
    assert store.result("page", 3 * TEXT_LIFETIME_SECONDS) is None
    assert set(store.stats().values()) == {0}


@given(st.lists(st.tuples(st.sampled_from(["result", "text", "read", "spill", "wait"]), st.integers(0, 3000))))
def test_the_limits_hold_and_every_file_is_deleted(steps):
    store, now, files = Store(6000, 5000), 0, set()
    for number, (step, size) in enumerate([*steps, ("spill", 0)]):
        if step == "result":
            store.add_result(size % 5, Result("R", size, now + 50, size))
        elif step == "text":
            store.add_text(str(number), bytes(size * 2), size, now)
        elif step == "read":
            store.text(str(size % (number + 1)), now)
            store.result(size % 5, now)
        elif step == "wait":
            store.expire(now := now + size / 10)
        while step == "spill" and store.to_spill:
            cache_id, _ = store.to_spill.pop()
            files.add(cache_id)
            store.spilled(cache_id, cache_id)
        assert store.stats()["memoryBytes"] <= 6000 and store.stats()["diskBytes"] <= 5000
    store.expire(now + TEXT_LIFETIME_SECONDS)
    assert set(store.stats().values()) == {0}
    assert sorted(store.to_delete) == sorted(files)
