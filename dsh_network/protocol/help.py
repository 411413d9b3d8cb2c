"""Help, made from the tables of flags, settings and engines."""

import textwrap
from collections.abc import Iterable

from dsh_network.protocol import VERSION, settings
from dsh_network.protocol.argv import FLAGS, Call

WIDTH = 110

# verb: its arguments, what it does, an example
VERBS = {
    "search": ("QUERY", "Search the web through a chain of engines", 'search "trio structured concurrency"'),
    "fetch": ("URL", "Read a page, document or feed as Markdown", "fetch https://example.com --find pricing"),
    "http": ("URL", "Send one request and show the reply", "http -X POST https://example.com/api -d '{}'"),
    "download": ("URL", "Save a file", "download https://example.com/report.pdf --dest workspace"),
    "sitemap": ("[QUERY]", "Look up well-known portals and their search URLs", "sitemap -d github.com -q trio"),
    "doctor": ("", "Report the settings, without touching the network", "doctor"),
    "mojeek-login": ("", "Solve Mojeek's proof of work and print the cookie", "mojeek-login --text"),
    "server": ("", "Serve all the verbs on a loopback port, with a shared cache", "server --port 8765"),
}

# Commands of the command line alone. Each is the module of that name in `cli`, and has its own help.
COMMANDS = {
    "batch": "Run many URLs or jobs from a file or stdin",
    "config": "Show or change the stored settings",
    "status": "Show a running server's workers, queues and cache",
    "mcp": "Serve the agent tools over MCP",
    "console": "Open the settings, search and live view in a browser",
    "dsh-plugin": "Print the folder of the DeepSeek Harness plugin",
}


def help_text(call: Call) -> str:
    if call.version:
        return f"dsh-network {VERSION}"
    return "\n\n".join(_verb_help(call.verb) if call.verb else _overview())


def _overview() -> list[str]:
    return [
        "dsh-network: web search, fetch-to-Markdown, HTTP and downloads for LLM agents",
        "Usage: dsh-network VERB [ARGUMENT] [FLAGS]",
        _table("Verbs", ((f"{verb} {arguments}", about) for verb, (arguments, about, _) in VERBS.items())),
        _table("Commands", COMMANDS.items()),
        "`dsh-network VERB --help` lists a verb's flags; `doctor --help` and `server --help` list the settings.\n"
        "Piped output is one JSON envelope. Exit status: 0 success, 1 the call failed, 2 bad usage.",
    ]


def _verb_help(verb: str) -> list[str]:
    arguments, about, example = VERBS[verb]
    flags = ((f"{', '.join(flag.names)} {flag.metavar}", flag.about) for flag in FLAGS if verb in flag.verbs)
    parts = [" ".join(filter(None, ("Usage: dsh-network", verb, arguments, "[FLAGS]"))), about, _table("Flags", flags)]
    if verb == "search":
        parts.append(_table("Engines", _engines()))
    elif verb == "sitemap":
        from dsh_network.protocol.portals import CATEGORIES

        parts.append(textwrap.fill("Categories: " + ", ".join(CATEGORIES), WIDTH, break_on_hyphens=False))
    elif verb == "doctor":
        parts.append(_settings("Settings of a call", settings.declarations(settings.CallSettings)))
    elif verb == "server":
        parts.append(_settings("Settings of the server", settings.declarations(settings.ServerSettings)))
    return [*parts, f"Example: dsh-network {example}"]


def _engines() -> Iterable[tuple[str, str]]:
    from dsh_network.protocol.engines import ENGINES

    for engine in ENGINES.values():
        facts = [engine.title, f"credential: {engine.credential}", *["billed"] * engine.billed]
        if engine.options:
            facts.append("options: " + ", ".join(option.name for option in engine.options))
        yield engine.id, "; ".join(facts)


def _settings(title: str, declarations: list[settings.Declaration]) -> str:
    return _table(
        title,
        (
            (each.variable, f"{each.about} ({settings.show(each.default)})" if each.default else each.about)
            for each in declarations
        ),
    )


def _table(title: str, rows: Iterable[tuple[str, str]]) -> str:
    rows = list(rows)
    indent = max(len(name) for name, _ in rows) + 4
    lines = (
        textwrap.fill(about, WIDTH, initial_indent=f"  {name}".ljust(indent), subsequent_indent=" " * indent)
        for name, about in rows
    )
    return "\n".join((f"{title}:", *lines))
