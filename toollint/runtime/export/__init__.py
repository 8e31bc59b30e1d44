"""Write tools in the form that each provider accepts."""
