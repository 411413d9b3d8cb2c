"""Markdown from the web as HTML that can do nothing: no raw HTML, no image, and no link but to a web address."""

from collections.abc import Sequence
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.common.utils import escapeHtml
from markdown_it.renderer import RendererHTML
from markdown_it.token import Token

_ALIGNMENT = "text-align:"


def render(markdown: str) -> str:
    html: str = _PARSER.render(markdown)
    return html


def _link(renderer: RendererHTML, tokens: Sequence[Token], index: int, options: Any, env: Any) -> str:
    link = tokens[index]
    if str(link.attrs["href"]).lower().startswith(("http://", "https://")):
        link.attrs.update(target="_blank", rel="noopener noreferrer")
    else:
        del link.attrs["href"]  # a relative one would lead into dsh or the console
    return renderer.renderToken(tokens, index, options, env)


def _image(renderer: RendererHTML, tokens: Sequence[Token], index: int, options: Any, env: Any) -> str:
    description = renderer.renderInlineAsText(tokens[index].children, options, env)
    return f'<span class="image">{escapeHtml(description)}</span>' if description else ""


def _cell(renderer: RendererHTML, tokens: Sequence[Token], index: int, options: Any, env: Any) -> str:
    # The console's content security policy refuses style attributes.
    if style := tokens[index].attrs.pop("style", ""):
        tokens[index].attrs["data-align"] = str(style).removeprefix(_ALIGNMENT)
    return renderer.renderToken(tokens, index, options, env)


_PARSER = MarkdownIt("js-default", {"html": False})
for _name, _rule in {"link_open": _link, "image": _image, "th_open": _cell, "td_open": _cell}.items():
    _PARSER.add_render_rule(_name, _rule)
