"""What packaging/try-bare-root does. It needs root and takes minutes, so pytest does not collect it."""
