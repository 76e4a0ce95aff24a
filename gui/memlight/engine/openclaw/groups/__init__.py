"""Group chats: which ones an agent has, and how they can reach private memory."""
