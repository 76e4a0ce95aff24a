"""What the window knows of each agent, and the worker that sends its requests."""
