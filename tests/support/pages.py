"""Small scripted origins' answers that several tests need."""

import threading

TEXT = "text/plain; charset=utf-8"


def article(title="Tides", paragraphs=3):
    body = "".join(
        f"<p>Paragraph {number} explains how the moon pulls the sea towards the shore, twice a day, every day.</p>"
        for number in range(paragraphs)
    )
    return f"<!doctype html><title>{title}</title><article><h1>{title}</h1>{body}</article>"


class Gate:
    """A route that holds its callers until the test opens it. It answers each with its own path."""

    def __init__(self, headers=None):
        self.opened = threading.Event()
        self.arrived = []
        self.headers = headers

    def __call__(self, exchange):
        self.arrived.append(exchange)
        self.opened.wait(60)
        exchange.reply(exchange.seen.path, content_type=TEXT, headers=self.headers)

    def open(self):
        self.opened.set()
