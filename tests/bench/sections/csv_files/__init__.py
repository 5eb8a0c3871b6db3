"""Sections on CSV files that are not large, clean and plain."""
