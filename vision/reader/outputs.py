"""What the networks put out. Training and the reader share these definitions."""

STRIDE = 8  # pixels to a cell of the detector's maps
HEAT, SHIFT, SPAN, HAND = 0, slice(1, 3), slice(3, 5), 5  # the detector's channels

CROP = 64  # pixels across a crop
MARGIN = 1.35  # a crop's width, in box widths

# Classes of the crop reader. Classes 1 to 6 are that many pips.
NO_DIE, LOGO, NUMERAL, HIDDEN = 0, 7, 8, 9
KINDS = ("d4", "d6", "d8", "d10", "d12", "d20")
# The crop reader's columns. FIT corrects the box: its shift in box widths, and its log scale.
# UP is the way the die's top faces: the right and down parts of a unit vector.
FACE, KIND, COCKED, RAISED = slice(0, 10), slice(10, 16), 16, 17
FIT, UP = slice(18, 21), slice(21, 23)
COLUMNS = 23
# After them comes a map of where the numeral that gives the die's value is. Each cell has its
# logit, the numeral's offset in cells, the log of its height in cells, and two parts of its slant.
CELLS, CELL_PARTS = 8, 6

# The numeral reader sees one numeral, squared up, at each of several turns.
PATCH, PATCH_MARGIN, TURNS = 32, 1.85, 8  # pixels, and numeral heights, across a patch
TEXTS = (*map(str, range(21)), "00", *map(str, range(30, 100, 10)))
NOT_UPRIGHT = len(TEXTS)  # its last class

# The outline reader sees the whole face around a numeral that is upright.
OUTLINE, OUTLINE_MARGIN = 48, 3.9  # pixels, and numeral heights, across that
OUTLINE_KIND, OUTLINE_TEXT = slice(0, len(KINDS)), slice(len(KINDS), None)

# The tower reader sees a strip that hangs from a top die, towards the table.
STRIP, STRIP_DIE, STRIP_TOP = (64, 112), 33, 24  # its size; that die's width and centre row
HIGHEST = 5  # the highest level that it tells
# Its columns. PLACES has the offset and log size of each die from the top down, in strip dice.
LEVEL, PLACES = slice(0, HIGHEST + 1), slice(HIGHEST + 1, 4 * HIGHEST + 4)
# A tower's length says more once the slant of the view is known: then the logits of the levels are
# AT_SLANT + PER_SLANT × (the sine of the view's angle from the vertical − USUAL_SINE) / SINE_STEP.
AT_SLANT = slice(PLACES.stop, PLACES.stop + HIGHEST + 1)
PER_SLANT = slice(AT_SLANT.stop, AT_SLANT.stop + HIGHEST + 1)
USUAL_SINE, SINE_STEP = 0.53, 0.15
TOWER_COLUMNS = PER_SLANT.stop
# After them comes a map of the strip. Each cell says whose it is, and that die's kind.
STRIP_CELL = 4  # pixels
NOBODY, STRANGER, TOP_DIE = 0, 1, 2  # then the dice beneath the top one, in turn
OWNER, OWNER_KIND = slice(0, HIGHEST + 3), slice(HIGHEST + 3, HIGHEST + 3 + len(KINDS))
