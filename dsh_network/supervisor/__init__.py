"""The process that owns the port, the deadlines and the workers."""
