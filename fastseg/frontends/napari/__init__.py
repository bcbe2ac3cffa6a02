"""The napari plug-in: paint in one Labels layer, and the result follows in another."""
