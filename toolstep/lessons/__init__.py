"""Lessons as data, with the outcome that each claims."""
