import json
import select
from urllib.parse import parse_qs, urlsplit

# Long, with characters of one, two and four UTF-16 bytes, and no two lines alike.
LONG = "".join(f"line {number} 😀 漢字 🎉🎉\n" for number in range(4000))


def sectioned(count, lines=20):
    filler = "<p>" + "Plain words 😀 and more 🎉 of them go on here. " * lines + "</p>"
    sections = "".join(f"<h2>Part {n} 🚀</h2>{filler}<p>The token is marker{n}x today.</p>" for n in range(count))
    return f"<html><head><title>Parts</title></head><body><article>{sections}</article></body></html>"


def serve_searxng(origin, hits=3):
    """A stand-in engine whose titles repeat the query. Returns its endpoint."""

    def answer(exchange):
        query = parse_qs(urlsplit(exchange.seen.path).query)["q"][0]
        results = [
            {"url": f"https://example.com/{n}", "title": f"{query} {n}", "content": f"about {query}"}
            for n in range(hits * (query != "nothing"))
        ]
        exchange.reply(json.dumps({"results": results}), content_type="application/json")

    origin.route("/search", answer)
    return origin.url


def until_hung_up(hung_up):
    """A route that never answers, and sets the event when its caller goes away."""

    def route(exchange):
        if select.select([exchange.connection], [], [], 60)[0]:
            hung_up.set()

    return route
