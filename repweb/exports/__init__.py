"""Gives mentions back as files."""
