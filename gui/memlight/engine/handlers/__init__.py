"""What is done for each request. Each module serves the module of `api` that has its name."""
