"""Check a project as it is built, place its contract in the wheel, and verify the result."""
