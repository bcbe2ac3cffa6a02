"""The clues that the network reads, as rows of the arrays that hold them. The fitted matrices depend on this order.

Every clue is a number of about unit size, and most are logarithms of ratios. Differences in colour are measured in a
unit of roughness, so that none depends on the image's range.
"""

from .resemblance import MEASURES

# Of an edge. The first rows are differences in colour, in the unit of the whole image.
GAP = 0  # between its regions' mean colours
STEP = 1  # across the boundary itself
LEAST_STEP = 2
LIGHTNESS_GAP = 3
EDGE_ROUGHNESS = 4  # of its two regions
EDGE_COLOURS = 5
TEXTURE_GAP = 5  # between their spreads
AREA = 6
LENGTH = 7  # between their centres
EDGE_CLUES = 8

# Of a region. The first rows are differences in colour, in the unit that suits the prompts.
SPREAD = 0
ROUGHNESS = 1
REGION_COLOURS = 2
SIZE = 2
THINNESS = 3
ON_FRAME = 4
INSET = 5  # from the frame
LIKE_FRAME = 6  # on average
MOST_LIKE_FRAME = 7
COMMONNESS = 8  # of its looks, in the whole image
REGION_CLUES = 9

# Of a candidate, which is a label at a region. The MEASURES of its resemblance come first.
LEAD = MEASURES  # and then each one's lead over the best rival's
MARKED = 10
COVER = 11  # of the region by the label's marks
ODDNESS = 12  # of their colour there
HINT = 13
BARRED = 14
BOX_SIDE = 15  # how far inside the label's box the region lies
BOX_CENTRE = 16  # and inside the ball in that box
FROM_CENTRE = 17  # of the label's samples
FROM_COLOUR = 18  # their mean colour
LIGHTER = 19  # than that, or darker
REGION = 20  # then come the region's clues
CANDIDATE_CLUES = REGION + REGION_CLUES

# Of a candidate, after those, where there is a draft.
DRAFTED = CANDIDATE_CLUES  # how surely the draft has the label there
DRAFT_DEPTH = DRAFTED + 1  # inside the label's piece, or outside it
DRAFT_SCALE = DRAFTED + 2
DISPUTED = DRAFTED + 3  # see `prompts/form.py`
SUPPORTED = DRAFTED + 4
IS_NEWS = DRAFTED + 5
LIKE_NEWS = DRAFTED + 6
NEAR_NEWS = DRAFTED + 7
NEWS_DEPTH = DRAFTED + 8  # how far from the draft's boundary the news lies
DRAFT_CLUES = DRAFTED + 9

# Of a candidate, after all of those, where a backbone has seen the image. In one of its spaces, the parts of one
# object lie close together, and in the other, things of one kind. Each has rows like a candidate's first.
SPACES = 2
LIKE_NEWS_IN_SPACE = LEAD + MEASURES
IN_A_SPACE = LIKE_NEWS_IN_SPACE + 1
THINGNESS = SPACES * IN_A_SPACE
MEANING_CLUES = THINGNESS + 1
MEANING_EDGE_CLUES = SPACES + 1  # after an edge's own: its gap in each space, and in thingness

# Of the scene.
LABELS = 0  # how many there are
FINENESS = 1  # of the regions
IS_VOLUME = 2
UNIT = 3  # the prompts' against the image's
SEPARATION = 4  # the mean of OWN_SEPARATION
CLEARANCE = 5  # and of OWN_CLEARANCE
SCENE_CLUES = 6

# Of a label, after the scene's.
IS_GROUND = 6
IS_OBJECT = 7  # neither holds where no background is named
HAS_MARKS = 8
IS_BOXED = 9
MASS = 10  # of its samples
EXTENT = 11  # how far they scatter in space
VARIETY = 12  # and in colour
OWN_ROUGHNESS = 13  # at its samples
OWN_SEPARATION = 14  # how unlike its rivals are there
OWN_CLEARANCE = 15  # and how far away
FRAME_SHARE = 16  # of the frame, to which it is the nearest
LIKE_SHARE = 17  # of the image, to which it is the most alike
LABEL_CLUES = 18
