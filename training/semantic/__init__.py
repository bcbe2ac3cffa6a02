"""Fitting the semantic method: a gallery of pictures, then the head, then the network."""
