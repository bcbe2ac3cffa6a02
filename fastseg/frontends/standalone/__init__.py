"""`fastseg edit`: the editor in a browser window of its own."""
