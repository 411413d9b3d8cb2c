"""The search worker: every engine, with its pace and its rests, in one process."""

from dsh_network.workers.serve import claim_pipes, serve_many_at_once

if __name__ == "__main__":
    pipes = claim_pipes()

    from dsh_network.workers.search.service import open_service

    serve_many_at_once(pipes, open_service)
