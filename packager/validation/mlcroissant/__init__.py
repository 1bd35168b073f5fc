"""All that rests on mlcroissant's own ways: its private steps, its messages, and what it will not load.

Only `loader` imports the library, which takes most of a second.
"""
