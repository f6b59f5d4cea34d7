"""Measuring which tool a model picks, over a suite of questions and repeated trials."""
