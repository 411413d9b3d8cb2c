"""`dsh-network console`: serve the console until interrupted."""

import argparse
import signal
import threading
import webbrowser

import trio

from dsh_network.host.client.asynchronous import AsyncClient
from dsh_network.host.console.server import serve
from dsh_network.protocol import values


def main(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="dsh-network console",
        description="Settings, search, the tools and a live view of a supervisor, in the browser. "
        "The first line printed is the console's URL, with its token.",
        allow_abbrev=False,
    )
    parser.add_argument("--no-open", action="store_true", help="do not open a browser")
    parser.add_argument(
        "--port", type=_port, metavar="N", help="the supervisor to use (default: a running one, or else a new one)"
    )
    parser.add_argument("--listen", type=_port, metavar="N", default=0, help="the console's own port (default: any)")
    trio.run(_serve_until_signal, parser.parse_args(argv))
    return 0


def _port(text: str) -> int:
    try:
        return values.between(0, 65535)(text)
    except ValueError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


async def _serve_until_signal(options: argparse.Namespace) -> None:
    def on_ready(url: str, single_use_url: str) -> None:
        print(url, flush=True)
        if not options.no_open:
            # A browser in the terminal returns only when it is closed.
            threading.Thread(target=webbrowser.open, args=(single_use_url,), daemon=True).start()

    with trio.open_signal_receiver(signal.SIGINT, signal.SIGTERM) as signals:
        async with AsyncClient(port=options.port or None, attach=True) as client, trio.open_nursery() as nursery:
            await client.health()  # a wrong port or token is reported now, not in the page
            nursery.start_soon(serve, client, options.listen, on_ready)
            await anext(signals)
            nursery.cancel_scope.cancel()
