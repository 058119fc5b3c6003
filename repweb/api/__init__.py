"""The JSON API: thin callers of what the pages call."""
