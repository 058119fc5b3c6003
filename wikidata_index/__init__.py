"""Wikipedia in PostgreSQL: sources, loading, look-ups and the memory-mapped snapshot."""
