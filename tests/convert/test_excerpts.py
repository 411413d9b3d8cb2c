import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from dsh_network.protocol import paging
from tests.convert.jobs import find, outline, page_at

FILLER = "The harbour is quiet and the boats are in. " * 15 + "\n\n"


def titles(text):
    return [(item["level"], item["title"]) for item in outline(text).items]


def sections(*bodies):
    return "".join(f"## Part {number}\n\n{body}\n\n{FILLER}" for number, body in enumerate(bodies))


def test_an_outline_pages_to_each_heading():
    text = "# 😀 One\n\n😀 text\n\n### [Two](https://example.com/a_(b)) `a*b` \\[1\\] ##\n\nThree\n---\n"
    excerpt = outline(text)
    assert excerpt.content == "# 😀 One (offset 0)\n### Two a*b [1] (offset 19)\n## Three (offset 72)"
    assert [page_at(text, item["offset"], 5) for item in excerpt.items] == ["# 😀 ", "### [", "Three"]


@pytest.mark.parametrize(
    "code",
    [
        "```sh\n# no\n```",
        "````\n```\n# no\n```\n````",
        "~~~\n```\n# no\n~~~",
        "- ```\n  # no\n  ```",
        "1. a\n   - b\n\n     ```\n     # no\n     ```",
        "```\r\n# no\r\n```\r",
        "```inline``` text",
        "    # no",
        "#no",
        "text\n\n---",
        "| a |\n---",
    ],
)
def test_code_holds_no_headings(code):
    assert titles(f"{code}\n\n# Yes") == [(1, "Yes")]


@given(st.lists(st.sampled_from(["# a", "## b #", "```", "````py", "~~~", "c\n===", "d\n---", "text", "---", "#e"])))
def test_the_outline_agrees_with_a_commonmark_parser(blocks):
    text = "\n\n".join(blocks)
    tokens = MarkdownIt().parse(text)
    expected = [(int(t.tag[1]), tokens[i + 1].content) for i, t in enumerate(tokens) if t.type == "heading_open"]
    assert titles(text) == expected


def test_a_long_outline_continues_from_the_offset_in_its_warning():
    text, seen, offset = sections(*["😀"] * 40), [], 0
    while True:
        excerpt = outline(text, offset, 200)
        assert paging.length(excerpt.content) <= 200
        seen += [item["title"] for item in excerpt.items]
        if not excerpt.warnings:
            break
        offset = int(excerpt.warnings[0].split()[-1])
    assert seen == [f"Part {number}" for number in range(40)]


def test_nothing_found_is_said():
    assert "no headings" in outline("plain").warnings[0]
    for text, words in (FILLER, "zebra"), ("", "zebra"), (FILLER, " "), (FILLER, "(.*)"):
        excerpt = find(text, words)
        assert (excerpt.content, excerpt.items) == ("", ())
        assert "No passage" in excerpt.warnings[0]


@pytest.mark.parametrize(
    ("words", "worse", "better"),
    [
        ("CAFE creme", "A cafe.", "Un Café Crème."),
        ("résumé", "Nothing.", "Send a resume."),
        ("strasse lodz", "A strasse.", "Die Straße in Łódź."),
        ("where is the lighthouse", "Where is the boat? Where is the net?", "A lighthouse stands here."),
        ("red kite", "Red red red red red red.", "A kite, which is red."),
        ("red kite", "The kite is not red.", "The red kite is not."),
        ("cat", "Concatenate the category.", "A cat."),
        ("caching policies", "Nothing.", "It is cached by policy."),
        ("timeout", "Nothing.", "Set readTimeoutMs."),
        ("max_retries", "Retries at max.", "Set max\\_retries."),
        ("C++", "Plan c is in C#.", "Written in C++."),
        ("3.11", "From 3 to 11, or 3.112.", "Needs 3.11."),
        ("=>", "a = b > c", "a => b"),
        ("anchor", "See [this](https://example.com/anchor).", "Drop the anchor."),
        ("缓存过期", "过去的存款已经到期。", "默认情况下缓存五分钟后过期。"),
        ("猫", "犬がいます。", "黒い猫がいます。"),
        ("python 安装", "安装程序。", "使用Python安装。"),
        ("ｶﾀｶﾅ", "ひらがな。", "これはカタカナです。"),
        ("서울 날씨", "부산의 날씨는 흐림.", "서울의 날씨는 맑음."),
        ("ภาษาไทย", "สวัสดี", "ฉันพูดภาษาไทยได้"),
        ("किताब", "कितना तब", "यह किताब है"),
        ("библиотека", "Ничего.", "В Библиотеке тихо."),
    ],
)
def test_the_better_passage_comes_first(words, worse, better):
    best = find(sections(worse, better, worse), words).items[0]
    assert best["heading"] == "Part 1"
    assert better in best["text"]


def test_a_section_beats_its_line_in_the_contents():
    text = f"# Guide\n\n- [Mooring fees](#a)\n\n## Mooring fees\n\nTen a night.\n\n## Other\n\n{FILLER}"
    assert find(text, "mooring fees").content.startswith("[offset 31] Mooring fees\n## Mooring fees\n\nTen a night.")


def test_a_heading_that_is_the_query_comes_first():
    text = "## Fees for mooring\n\nFees, fees and fees.\n\n## Fees\n\nTen a night."
    assert [item["heading"] for item in find(text, "fees").items] == ["Fees", "Fees for mooring"]


@pytest.mark.parametrize("filler", ["x", "word ", "字"])
def test_a_phrase_is_found_wherever_an_unbroken_text_is_cut(filler):
    for before in range(670, 710):
        text = (filler * 700)[:before] + " silver anchor " + filler * 900
        assert "silver anchor" in find(text, "silver anchor").items[0]["text"]


@pytest.mark.parametrize("limit", [20, 100, 300])
def test_a_small_limit_still_shows_the_match(limit):
    excerpt = find(sections(FILLER[:500] + " lighthouse " + FILLER[:100]), "lighthouse", limit)
    assert "lighthouse" in excerpt.content
    assert len(excerpt.content) <= limit


def test_more_matches_than_fit_are_mentioned():
    excerpt = find(sections(*["A buoy."] * 30), "buoy")
    assert [item["heading"] for item in excerpt.items[:3]] == ["Part 0", "Part 1", "Part 2"]
    assert "More passages" in excerpt.warnings[0]


@given(
    st.lists(
        st.sampled_from(["😀" * 90, "ß ﬁ İ ", "\n\n", "\n# Head 😀\n", " buoy ", "字" * 300, FILLER]), max_size=25
    ),
    st.integers(1, 3000),
)
def test_passages_fit_the_limit_and_lie_at_their_offsets(pieces, limit):
    text = "".join(pieces)
    excerpt = find(text, "buoy", limit)
    assert bool(excerpt.items) == ("buoy" in text)
    assert paging.length(excerpt.content) <= limit
    for item in excerpt.items:
        assert page_at(text, item["offset"]).startswith(item["text"])


@pytest.mark.parametrize(
    ("written", "words"),
    [("缓存过\n期之后", "过期"), ("partic- ularly", "particularly"), ("1234567", "1,234,567"), ("$1,250", "1250")],
)
def test_find_sees_through_line_breaks_and_separators(written, words):
    assert written in find(sections("Other.", written), words).items[0]["text"]


def test_a_passage_of_a_pdf_names_its_page():
    text = f"<!-- Page 1 -->\n\n{FILLER}<!-- Page 2 -->\n\n{FILLER}# Tides\n\nThe buoy is red."
    assert find(text, "buoy").content.startswith(f"[offset {text.index('# Tides')}] Tides (page 2)\n")
