"""Readers that pour one format each into a `Staging`."""
