"""Find out which files each build backend ships."""
