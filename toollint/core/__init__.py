"""What every stage shares: the catalog of tools, findings, reports, settings, files and errors."""
