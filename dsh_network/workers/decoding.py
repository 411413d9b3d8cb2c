"""Bytes to text as a browser does it: by BOM, header, declaration, and last a guess from the bytes."""

from codecs import BOM_UTF8

from w3lib.encoding import html_encoding, html_to_unicode


def decode(body: bytes, content_type: str) -> str:
    return html_to_unicode(content_type, body)[1]


def to_utf8(body: bytes, content_type: str) -> bytes:
    """For a parser that reads UTF-8. Most pages are in it already, and pass untouched, stray bytes included."""
    if html_encoding(content_type, body) == "utf-8":
        return body.removeprefix(BOM_UTF8)
    return decode(body, content_type).encode()
