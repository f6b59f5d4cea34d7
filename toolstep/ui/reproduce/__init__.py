"""Reproducing the reasoning_content 400: the field trace, the matrix and the fixes."""
