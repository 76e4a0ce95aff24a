"""What became of things that were said in chats. Their words never enter a report."""
