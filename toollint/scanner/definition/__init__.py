"""Work out the description and schemas that a framework sends for each draft."""
