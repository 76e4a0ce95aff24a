"""Reading an agent's conversations, wherever its release of OpenClaw keeps them."""
