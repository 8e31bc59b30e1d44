"""Whether a wheel can start once installed: its own modules, and the framework versions that it admits."""
