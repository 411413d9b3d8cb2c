"""The worker processes. The supervisor starts them by module name."""
