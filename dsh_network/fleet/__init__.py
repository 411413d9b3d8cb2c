"""One web service for a whole Ray cluster."""
