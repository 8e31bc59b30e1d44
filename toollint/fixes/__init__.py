"""Edit users' Python source, changing no byte but those intended."""
