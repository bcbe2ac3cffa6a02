"""Marks, boxes and priors, reduced to the one form that a method reads."""
