"""What is wrong with a pattern: JavaScript refuses it, or it can backtrack without end."""
