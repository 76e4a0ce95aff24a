"""One module for each layer. Its `gather` returns the content-free evidence and its explanation."""
