"""Synthetic samples, generated from a seed. No person searched for any of it."""
