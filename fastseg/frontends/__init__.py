"""The editor's front ends, which are thin: its logic is `editing.session`."""
