"""OpenAPI 3.0 to 3.2 descriptions, as one tool for each operation."""
