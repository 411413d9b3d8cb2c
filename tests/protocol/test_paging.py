from hypothesis import given
from hypothesis import strategies as st

from dsh_network.protocol import paging

TEXTS = st.text("a中😀\n\ufeff", max_size=40)


@given(TEXTS, st.integers(1, 9))
def test_following_the_ends_gives_the_whole_text(text, limit):
    units, offset, pieces = paging.to_units(text), 0, []
    while (part := paging.cut(units, offset, limit)).text:
        assert part.end == offset + paging.length(part.text) <= offset + max(limit, 2)
        pieces.append(part.text)
        offset = part.end
    assert "".join(pieces) == text
    assert not part.fields()["more"]


@given(TEXTS, st.integers(0, 90), st.integers(1, 9))
def test_a_window_of_a_file_cuts_as_the_whole_text_does(text, offset, limit):
    units = paging.to_units(text)
    start, end = paging.window(offset, limit)
    assert paging.cut(units[start:end], offset, limit, paging.length(text)) == paging.cut(units, offset, limit)


def test_an_offset_inside_a_pair_takes_the_whole_pair():
    assert paging.cut(paging.to_units("a😀b"), 2, 10)[:3] == ("😀b", 1, 4)
