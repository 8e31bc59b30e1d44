"""Parse JSON and YAML, remembering where each object starts."""
