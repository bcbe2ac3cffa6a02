"""The pixel classifier: tones, a pyramid of features, a small network fitted to the marks, and a decision."""
