"""The words and shapes for findings. No Qt."""
