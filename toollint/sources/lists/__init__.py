"""Read tools that are written out as data, in any provider's shape."""
