"""Third stage: text becomes a `Question`.

`lexer` offers readings of the text as terminals, from `names` and `words`; `context` settles the
words whose role depends on their neighbours; Lark parses; `conditions` and `kinds` give the meaning.
"""
