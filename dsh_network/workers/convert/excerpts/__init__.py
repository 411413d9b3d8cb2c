"""Parts of a long text, so that nobody has to read it all: its outline, and the passages that match some words."""
