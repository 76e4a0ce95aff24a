"""The repairs that carry a memory to another install or release of OpenClaw."""
