"""Builds the weights in classifier/starter. See docs/model-card.md."""
