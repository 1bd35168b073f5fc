"""Folder in; manifest, checksum list and archive out."""
