"""Measuring methods side by side on labelled posts."""
