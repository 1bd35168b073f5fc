"""The table of hosts. Each is one module, which imports a client library only inside the function that needs it."""

UPLOAD_HOSTS = ("huggingface", "kaggle", "dataverse", "zenodo")
"""The modules, by id. The command line reads this at start-up, so `loaded` imports them."""
