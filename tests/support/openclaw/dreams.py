"""What OpenClaw 2026.9's dreaming writes into MEMORY.md."""


def promotion(day, *snippets):
    entries = (
        f"<!-- openclaw-memory-promotion:memory:memory/{day}.md:{line}:{line} -->\n"
        f"- {snippet} [score=0.812 signals=4 recalls=3 avg=0.620 source=memory/{day}.md:{line}-{line}]\n"
        for line, snippet in enumerate(snippets, 3)
    )
    return f"\n## Promoted From Short-Term Memory ({day})\n\n{''.join(entries)}\n"
