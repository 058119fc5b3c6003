"""The upload, preview, batch and erasure pages."""
