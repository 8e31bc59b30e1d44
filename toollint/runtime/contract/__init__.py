"""Find, read and compare the contract of an installed package."""
