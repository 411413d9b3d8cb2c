"""The worker that holds connections: fetch, http and download."""
