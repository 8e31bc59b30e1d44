"""What `toollint diff` needs beyond two catalogs: a published wheel, a run of it, and the cause of a change."""
