"""Reading and editing OpenClaw's config."""
