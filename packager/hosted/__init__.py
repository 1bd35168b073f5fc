"""Sends a bundle to its host, and reads a hosted copy as a reviewer would. No other command uses the network."""
