"""Every tuned number, as one value. Kernels get them as arguments, so trying others compiles nothing."""

import math
from dataclasses import dataclass, fields


@dataclass(frozen=True)
class Weights:
    """The numbers of the default method, for `Fused(weights=...)`. They may change in any release.

    ATP and LGC use those of the steps that they share with it: SLIC, boxes and pixels. Colours are in CIELAB units.
    """

    # Regions. A photo gets photo_regions × pixels ** region_power, up to large_photo_regions × ∛pixels.
    photo_regions: float = 1.0
    large_photo_regions: float = 28.5
    volume_regions: float = 2.4
    most_volume_regions: float = 24_000.0
    close_up_regions: float = 0.5  # times as many in the window around a prior, whose outline cuts them too
    region_power: float = 0.6
    photo_cells: float = 5.75  # across a region
    volume_cells: float = 4.3
    compactness: float = 0.01  # SLIC's: next to none, so that regions follow edges however faint in the image's range
    noise_compactness: float = 3.5  # but at least this many typical steps between cells, or regions would crumble
    flat_compactness: float = 1.0  # the most that such steps ask for where they are few
    wall: float = 3.5  # times the compactness, plus least_wall: the difference in colour that no region spans
    least_wall: float = 9.0
    most_regions: float = 2.2  # times SLIC's centres, past which the smallest regions merge across walls too
    fragment: float = 0.25  # of a region's size, below which a piece joins a neighbour

    # Looks
    chroma: float = 250.0  # a and b count this over (L + shadow) times, since shade scales them with L
    shadow: float = 20.0
    kernel_width: float = 2.0  # in units of the typical roughness
    texture: float = 3.0  # of the square root of a region's spread, in kernel widths

    # The distance between neighbours, which is the gap between their colours plus these
    contrast: float = 0.7  # of the step right at their boundary
    texture_gap: float = 0.7  # of the gap between their spreads
    territory_step: float = 1.0  # what any edge adds to its root, as labels share out a slot

    # Samples
    samples: float = 2.0  # for each label, times the square root of the number of regions
    most_samples: float = 192.0
    hint_weight: float = 0.3  # against a stroke's
    frame: float = 1.0  # at 0, the frame is no sample of the background

    # Boxes
    box_inside: float = 0.6  # the share of a region that must lie in a box
    box_ground: float = 0.7  # how far around a box the ground is sampled, in half its sides

    # Decision
    ranking_steps: float = 7.0
    least_belief: float = 1e-3
    cut: float = 1.0  # the cost of cutting the tree at its firmest links, in bits of an average region
    stroke_doubt: float = 1.0  # the log odds against a region up to which a correction in a photo still takes it
    ground_share: float = 0.75  # of the frame, above which a label is the ground

    # Pixels
    split_step: float = 2.0  # the colour difference that one cell of distance from a mark is worth
    split_reach: float = 3.0  # on flat ground, the cost up to which marks take cells from an otherwise unmarked region
    detail_ring: float = 1.25  # the radius, in region widths, at which the ground around a detail is sampled
    detail_contrast: float = 4.0  # how many times the ground's noise a detail must stand out
    detail_share: float = 0.5  # of the way from the ground's colour to the detail's, from which a pixel belongs
    band_colour: float = 0.1  # of a squared colour distance from a site
    band_falloff: float = 0.8  # of a squared distance from a site, in region widths
    band_sharpness: float = 0.005  # how much a squared colour step holds diffusion back
    band_contrast: float = 12.0  # colours that spread less than this along a piece of boundary are stretched to it

    def __post_init__(self) -> None:
        for field in fields(self):
            value = float(getattr(self, field.name))  # any other type would compile the kernels again
            if not 0 <= value < math.inf:
                raise ValueError(f"{field.name} must be a finite number from 0 up, but is {value}")
            object.__setattr__(self, field.name, value)
