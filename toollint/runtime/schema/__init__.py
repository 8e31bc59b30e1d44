"""Walk, resolve and compare JSON Schemas."""
