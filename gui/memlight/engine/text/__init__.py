"""Rules about text: words, the Markdown outline, edits, encodings and secrets. No I/O."""
