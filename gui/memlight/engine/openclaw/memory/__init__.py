"""How OpenClaw loads, cuts, trusts and indexes an agent's files."""
