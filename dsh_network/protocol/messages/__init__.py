"""The messages between the supervisor and its workers, a file for each kind of worker."""
