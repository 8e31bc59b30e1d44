"""Read tools by running the code that defines them, in a process of its own."""
