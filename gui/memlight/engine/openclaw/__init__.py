"""All that Memlight knows of OpenClaw."""
