import functools
import hashlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dsh_network.protocol.messages.proof import Match, Puzzle, TryCounters
from dsh_network.workers.mojeek_pow import counters

simd = pytest.importorskip("dsh_network.workers.mojeek_pow.simd")
# LLVM splits vectors that are too wide for the CPU, so both widths run anywhere.
kernel = functools.cache(simd.Kernel)


@pytest.mark.parametrize("lanes", [8, 16])
@given(st.lists(st.binary(max_size=130), min_size=1, max_size=16), st.binary(max_size=130), st.integers(1, 40))
def test_it_agrees_with_hashlib(lanes, passwords, salt, cost):
    expected = [hashlib.pbkdf2_hmac("sha256", each, salt, cost) for each in passwords[:lanes]]
    assert kernel(lanes).first_blocks(passwords[:lanes], salt, cost) == expected


@pytest.mark.parametrize("size", [63, 64, 65])
def test_passwords_about_a_block_long(size):
    assert kernel(8).first_blocks([b"p" * size], b"", 2) == [hashlib.pbkdf2_hmac("sha256", b"p" * size, b"", 2)]


def test_hashlib_has_the_last_word(monkeypatch):
    monkeypatch.setattr(counters, "_kernel", lambda: kernel(8))
    key = hashlib.pbkdf2_hmac("sha256", b"n\0\0\0\x0d", b"s", 1000, 64).hex()

    def search(prefix):
        return counters.first_match(TryCounters(Puzzle("sha256", b"n", b"s", 1000, 64, prefix), 3, 14))

    assert search(key[:99]) == Match(13, key)
    assert search(key[:64] + "0" * 16) is None  # vectors see only the first 64 digits


def test_narrow_vectors_are_not_used(monkeypatch):
    monkeypatch.setattr(simd.llvm, "get_host_cpu_features", lambda: {"sse2": True, "avx2": False})
    assert simd.load() is None


def test_a_kernel_that_disagrees_is_not_used(monkeypatch):
    monkeypatch.setattr(simd, "ROUND_CONSTANTS", [0] * 64)
    assert simd.load() is None
