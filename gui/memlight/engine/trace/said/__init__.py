"""Following a fact into the chats: who said it, and what became of it."""
