"""How work is carried out: workers, the cache, and the matcher's engines."""
