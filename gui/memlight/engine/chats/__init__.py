"""What became of things that were said in chats. Their words never enter a report."""

from datetime import timedelta

RECENT = timedelta(days=14)
