"""The worker that solves Mojeek's Altcha proof of work."""
