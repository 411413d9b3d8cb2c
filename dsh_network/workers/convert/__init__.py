"""The worker that turns bytes into Markdown."""
