"""Chooses how a result is printed: the envelope, the bare content, or a view for people."""

import re
import sys
from typing import Any

import orjson

from dsh_network.protocol.argv import Call

# Text from the web must not drive a terminal.
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def show(call: Call, envelope: bytes) -> int:
    """Print the result, and return the exit status."""
    on_terminal = sys.stdout.isatty()
    if call.json or not (call.text or on_terminal):
        write_line(envelope)
        return 0 if envelope.startswith(b'{"ok":true') else 1
    reply = orjson.loads(envelope)
    entry = reply["results"][0]
    if entry["status"] == "unavailable":
        complain(entry["summary"])
        return 1
    if call.text:
        if entry.get("statusCode", 0) >= 400:
            complain(entry["summary"])
        text = bare_content(entry)
        sys.stdout.write((harmless(text) if on_terminal else text) + "\n" * (not text.endswith("\n")))
    else:
        from dsh_network.cli.terminal import draw

        draw(call, entry)
    for note in (*entry["uncertainty"], *entry["warnings"]):
        complain(note)
    return 0 if reply["ok"] else 1


def bare_content(entry: dict[str, Any]) -> str:
    for field in ("content", "body", "path", "cookie", "digest", "report"):
        if field in entry:
            return str(entry[field])
    if entry["kind"] == "sitemap":
        urls = [each["url"] for each in entry["resolved"]]
        return "\n".join(urls or (f"{each['domain']}\t{each['description']}" for each in entry["entries"]))
    return "\n".join(f"{hit['url']}\t{hit.get('title', '')}" for hit in entry["items"])


def harmless(text: str) -> str:
    return _CONTROLS.sub("", text)


def complain(message: str) -> None:
    print(f"dsh-network: {harmless(message)}", file=sys.stderr)


def write_line(data: bytes) -> None:
    sys.stdout.buffer.write(data + b"\n")
    sys.stdout.buffer.flush()
