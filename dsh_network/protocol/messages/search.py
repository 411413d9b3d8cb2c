"""What the search worker is asked, and what it answers."""

from dsh_network.protocol.framing import message


@message
class ListEngines:
    """Answered by a tuple of dicts, one for each engine: `engine`, `state`, `restMs` and counts. No secrets."""
