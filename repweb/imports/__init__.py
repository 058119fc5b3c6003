"""Brings files of posts into the database."""
