"""A working folder in, drafted registries out."""
