"""The writer's primitives: whatever the text, a reader sees that text and no markup of its making."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dsh_network.workers.convert import markdown as md
from tests.convert.html.pages import reread

HOSTILE = st.lists(
    st.sampled_from(
        [*"*_`[]()<>&#!~|\\-+=:.1a中， \n", "**", "```", "<b>", "&amp;", "](", "1. ", "---", "]: ", "<a@b.c>", "amp;"]
    ),
    max_size=10,
).map("".join)
STYLES = st.sampled_from([0, 0, 0, md.BOLD, md.ITALIC, md.BOLD | md.ITALIC, md.STRIKE, md.CODE, md.CODE | md.BOLD])
RUNS = st.lists(st.tuples(HOSTILE, STYLES, st.sampled_from(["", "", "http://a/(", "http://b/"])), max_size=5)


def letters(text):
    return "".join(text.split())


def tags(body):
    return {node.tag for node in body.traverse()} - {"body"}


@settings(max_examples=500)
@given(HOSTILE)
def test_text_stays_text_in_every_block(plain):
    for written, allowed in [
        (md.paragraph(md.text(plain)), {"p", "br"}),
        (md.heading(2, md.text(plain)), {"h2"}),
        (md.quote(md.list_item(md.paragraph(md.text(plain)))), {"blockquote", "ul", "li", "p", "br"}),
        (md.table([[md.text(plain)]]), {"table", "thead", "tr", "th"}),
        (md.fence(plain), {"pre", "code"}),
    ]:
        body = reread(written)
        assert letters(body.text()) == letters(plain), written
        assert tags(body) <= allowed, written


@settings(max_examples=1000)
@given(RUNS)
def test_styled_runs_read_as_their_text(runs):
    for written in md.paragraph(md.inline(runs)), md.table([[md.inline(runs)]]):
        body = reread(written)
        assert letters(body.text()) == letters("".join(run[0] for run in runs)), written
        assert tags(body) <= {"p", "br", "strong", "em", "s", "code", "a", "table", "thead", "tr", "th"}, written
        assert bool(body.css("a")) == any(url and text.strip() for text, _, url in runs), written


@pytest.mark.parametrize(
    "plain",
    [
        "snake_case_name and a_b",
        "a < b > c, 2 * 3, x <= 5",
        r"C:\Users\me",
        "AT&T, Q&A",
        "see [1] and (this)!",
        "3.14 is about ~3 - or so + #1",
        "#hashtag",
        "-5 degrees",
        "Name: ______",
        "a | b",
    ],
)
def test_ordinary_text_gets_no_backslash(plain):
    assert md.paragraph(md.text(plain)) == plain


def test_emphasis_that_ends_in_punctuation_still_closes():
    assert md.inline([md.Run("注意：", md.BOLD), md.Run("请保存")]) == "**注意**：请保存"
    assert md.inline([md.Run("Note: ", md.BOLD), md.Run("save")]) == "**Note:** save"


def test_invisible_characters_go_and_needed_joiners_stay():
    assert md.squeeze("a\u200bb\xadc\u200dd\xa0e\U000e0041") == "abcd e"
    assert md.squeeze("می\u200cخواهم 👩\u200d💻") == "می\u200cخواهم 👩\u200d💻"


def test_spans_keep_columns_aligned():
    rows = [[md.Cell("a", colspan=2), md.Cell("b", rowspan=2)], ["c", "d"], ["e"]]
    assert md.table(rows) == "| a |  | b |\n| --- | --- | --- |\n| c | d | b |\n| e |  |  |"


def test_spans_cannot_blow_a_table_up():
    written = md.table([[md.Cell("x", 10**9, 10**9)] * 10] * 1000)
    assert written.count("x") >= 10_000
    assert len(written) < 2_000_000


def test_a_target_cannot_break_out_or_run_a_script():
    assert md.link("a", "http://x/a b)<") == "[a](http://x/a%20b%29%3C)"
    assert md.link("a", "JavaScript:alert(1)") == "a"
    assert md.image("a", "data:image/png;base64,AAAA") == "a"
