"""The portal directory: lookup, ranking and the digest."""

CATEGORIES = (
    "code-repos", "code-search", "package-registries", "qna", "encyclopedia", "docs", "manuals", "standards",
    "news", "tech-news", "academic", "ai-platforms", "datasets", "devops", "government", "search", "social",
    "video", "music", "maps", "shopping", "finance", "forum",
)  # fmt: skip
