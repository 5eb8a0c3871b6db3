"""One module for each group of targets."""
