"""Check a model's arguments, and find the function that a tool stands for."""
