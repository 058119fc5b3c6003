"""The methods of the two papers: dimensions (2017) and filtering (2013)."""
