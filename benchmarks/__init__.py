"""Speed, memory and accuracy of fastseg beside its peers. Run `python -m benchmarks --help`."""
