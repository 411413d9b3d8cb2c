"""The one guarded transport, used by fetch and search."""
