"""The methods. Each turns a region graph and seeds into a label for every region."""
