"""Every tuned number, as one value. Kernels get them as arguments, so trying others compiles nothing."""

import math
from dataclasses import dataclass, fields


@dataclass(frozen=True)
class Weights:
    """The numbers of the default method, for `Fused(weights=...)`. They may change in any release.

    ATP and LGC use those of the steps that they share with it: SLIC, boxes and pixels. Colours are in CIELAB units.
    """

    # Regions. A photo gets photo_regions × pixels ** region_power, up to large_photo_regions × ∛pixels.
    photo_regions: float = 1.1
    large_photo_regions: float = 31.0
    volume_regions: float = 3.0
    most_volume_regions: float = 30_000.0
    region_power: float = 0.6
    photo_cells: float = 5.5  # across a region
    volume_cells: float = 4.0
    compactness: float = 0.01  # SLIC's: next to none, so that regions follow edges however faint in the image's range
    noise_compactness: float = 3.5  # but at least this many typical steps between cells, or regions would crumble
    flat_compactness: float = 1.0  # the most that such steps ask for where they are few
    wall: float = 3.5  # times the compactness, plus least_wall: the difference in colour that no region spans
    least_wall: float = 9.0
    most_regions: float = 2.2  # times SLIC's centres, past which the smallest regions merge across walls too
    fragment: float = 0.25  # of a region's size, below which a piece joins a neighbour

    # Features. A difference of 1 is the width of the colour kernel.
    lightness: float = 0.12  # per unit of L, or of any channel of an image that is not RGB
    chroma: float = 30.0  # per unit of a / (L + shadow) and b / (L + shadow), which shade changes less than a and b
    shadow: float = 20.0
    texture: float = 1.6  # per square root of a region's spread

    # Edges
    contrast: float = 0.55  # the step right at a boundary, against the difference between the regions
    sharpness: float = 4.4  # how fast affinity falls with distance
    least_affinity: float = 1e-3
    territory_step: float = 0.5  # what any edge adds to the distance by which labels share a slot

    # Seeds and strokes
    outlier_spreads: float = 1.5  # marks are unlike their region beyond this many spreads, plus outlier_colour
    outlier_colour: float = 3.0
    rim_cover: float = 0.5  # a region marked less than this, beside one marked more than full_cover, is no seed
    full_cover: float = 0.95
    stroke_gap: float = 1.5  # in region widths, up to which marks in neighbouring regions are one stroke
    touch_up_extent: float = 12.0  # in hundredths of the image's diagonal
    touch_up_ratio: float = 0.75  # of the longest stroke of its label
    most_touch_ups: float = 0.5  # of the seeds, past which none is a touch-up
    agreement: float = 0.4  # the belief at which a touch-up's label counts as there already

    # Evidence: a region's weight as a colour sample, where a seed has 1, and its pull on the ranking
    seed_pull: float = 4.0
    hint_weight: float = 0.2
    hint_pull: float = 0.036
    frame_weight: float = 0.057
    frame_pull: float = 0.036
    ordinary_regions: float = 1900.0  # on a finer graph, a stroke or the frame meets more regions but says no more

    # The frame
    frame: float = 1.0  # scales all that the frame says
    unmarked_frame: float = 0.2  # scales it where the frame is all that the background has
    any_colour: float = 0.002  # the density of every colour in such a background, where frame is 0
    ownership: float = 12.0  # it counts as its owner's share to this power: 90% gives 0.3, 70% next to nothing
    suspicion: float = 190.0  # how quickly a part of it that resembles an object stops counting
    suspicion_reach: float = 100.0  # the squared distance from the object at which suspicion is halved
    frame_support: float = 0.5  # the trust above which a part of it keeps a piece from being an island

    # Posterior
    mass_power: float = 1.9  # density is divided by mass to this power: few samples get the benefit of the doubt
    best_sample: float = 8e-3  # the weight of the most alike sample
    tail: float = 3e-5  # and of its fourth root, which still orders colours unlike any sample
    nearness: float = 1.0  # of the squared distance to the nearest sample
    farthest: float = 1.3  # times the typical distance, past which none counts: a stroke may stand for a whole ground

    # Ranking
    colour_edge: float = 0.65  # how fast affinity falls with the change in the posterior
    leak: float = 1.9  # the posterior's pull, summed over all regions, for strokes that cross the image twice
    least_length: float = 0.5  # the bounds on the strokes' length in that unit
    most_length: float = 4.0
    ranking_steps: float = 18.0
    balance: float = 0.25  # a ranking is divided by its label's seeds to this power, so drawing more is no advantage
    least_belief: float = 1e-3

    # Decision
    cut: float = 17.0  # cutting the tree costs this times affinity ** (7 / 8)
    sure: float = 0.9  # the posterior above which colour alone keeps a piece
    ground_share: float = 0.75  # of the frame, above which a label is the ground

    # Boxes. Depth is how much edge lies between a region and the outside of its box, 1 on average.
    box_inside: float = 0.8  # the share of a region that must lie in a box
    box_edge_power: float = 1.5  # of an edge's distance, as it adds to depth
    box_start_depth: float = 0.25  # from which a region starts as the object
    box_half_depth: float = 1.5  # a sample of the object weighs (depth / (depth + this)) ** box_depth_power
    box_depth_power: float = 2 / 3
    box_ground_falloff: float = 5.0  # how fast a sample of the ground loses weight beyond the box
    box_centring: float = 1.0  # the object's cost at the middle of the box's sides, against 0 at its centre
    box_cut: float = 58.0  # cutting the tree costs box_cut × affinity ** box_cut_power
    box_cut_power: float = 0.4
    box_rounds: float = 5.0
    box_least_piece: float = 0.35  # of the largest piece found

    # Pixels
    split_step: float = 2.0  # the colour difference that one cell of distance from a mark is worth
    split_reach: float = 3.0  # on flat ground, the cost up to which marks take cells from an otherwise unmarked region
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
