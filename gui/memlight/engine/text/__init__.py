"""Rules about text: lines, sections, matching and records. No I/O."""
