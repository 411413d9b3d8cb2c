"""The one task that owns all cached text."""
