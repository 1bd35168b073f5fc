"""From a bundle's files to its tables: which there are, which files each has, and how the loaders get their rows."""
