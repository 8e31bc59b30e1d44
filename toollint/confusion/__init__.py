"""Measure which tools a model confuses, and test rewritten descriptions for them. No build imports this."""
