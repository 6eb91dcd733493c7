"""Saved policies: a zip of `.npy` arrays, one of which holds a JSON header. No pickle.

docs/saved.md describes the formats. A later release must still open every earlier one.
"""
