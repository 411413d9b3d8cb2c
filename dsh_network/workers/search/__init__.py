"""The worker that asks search engines."""
