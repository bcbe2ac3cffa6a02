"""Scenes, simulated users and the fitting of the default method. See docs/training.md."""
