from hypothesis import given
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser

from dsh_network.host.browser.markdown import render

TAGS = "html head body p h1 h2 h3 h4 h5 h6 a span em strong s code pre blockquote ul ol li hr br"
TABLE_TAGS = "table thead tbody tr th td"
ATTRIBUTES = {"href", "title", "target", "rel", "class", "start", "data-align"}
PIECES = [
    *("[", "]", "(", ")", "!", "<", ">", '"', "`", "```", "|", "\n", "\n\n", " ", "*", "#", "\\", "&#106;", "a", ": "),
    *("<script>", "<img src=x onerror=y>", "javascript:x", "data:image/png;base64,AA", "//h/", "/config", "http://h/"),
    *("![a](http://h/i.png)", "[a](", "| a |\n|--:|\n"),
]


@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_nothing_can_load_or_run(markdown):
    for node in LexborHTMLParser(render(markdown)).css("*"):
        assert node.tag in TAGS.split() + TABLE_TAGS.split()
        assert node.attributes.keys() <= ATTRIBUTES
        assert node.attributes.get("href", "http://").startswith("http://")


def test_an_image_leaves_its_description():
    assert render("![a <b> chart](http://h/i.png)") == '<p><span class="image">a &lt;b&gt; chart</span></p>\n'


def test_only_a_web_address_is_a_link():
    html = render("[out](https://h/) [in](/config)")
    assert html == '<p><a href="https://h/" target="_blank" rel="noopener noreferrer">out</a> <a>in</a></p>\n'


def test_a_column_keeps_its_alignment():
    assert '<td data-align="right">1</td>' in render("| n |\n|--:|\n| 1 |")
