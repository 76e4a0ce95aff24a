"""What is done for each request. A handler is marked `@handles(TheRequest)`."""
