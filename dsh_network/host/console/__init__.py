"""The console: the browser surfaces without dsh, a bench for the tools, and a live view of a supervisor."""
