"""Decision records: their Markdown, their dates, and the questions that test them. No I/O."""
