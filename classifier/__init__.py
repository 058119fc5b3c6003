"""Text in, predictions out. No Django and no database."""
