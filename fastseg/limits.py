"""The sizes past which input is refused."""

MAX_PIXELS = 2**30
"""Pixels or voxels in one image. Kernels index them with 32 bits."""

MAX_CHANNELS = 256

MAX_LABELS = 65_535
"""Distinct labels in one call. Their values may be any that the dtype holds."""

MAX_CLASSES = 256
"""Distinct labels that a classifier learns."""

MAX_REGIONS = 2**26
"""Nodes of the region graph, so that 32 bits also index its edges."""

MAX_SCORES = 2**31
"""Values in one array of scores (8 GiB), and in any table of regions × labels."""
