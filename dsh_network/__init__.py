"""Web search, fetch-to-Markdown, HTTP and downloads for LLM agents."""
