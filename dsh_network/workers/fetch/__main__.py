"""A fetch worker: many requests and downloads at once, over one transport."""

from dsh_network.workers.serve import claim_pipes, serve_many_at_once

if __name__ == "__main__":
    pipes = claim_pipes()

    from dsh_network.workers.fetch.worker import open_handler

    serve_many_at_once(pipes, open_handler)
