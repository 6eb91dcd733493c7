"""Last stage: findings become a document of blocks, and a document becomes text, Markdown or HTML."""
