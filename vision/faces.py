"""What the two networks put out. Training and the reader share these definitions."""

STRIDE = 8  # pixels to a cell of the detector's maps
HEAT, SHIFT, SPAN, HAND = 0, slice(1, 3), slice(3, 5), 5  # the detector's channels

CROP = 64  # pixels across a crop
MARGIN = 1.35  # a crop's width, in box widths

# Classes of the crop reader. Classes 1 to 6 are that many pips.
NO_DIE, LOGO, NUMERAL, HIDDEN = 0, 7, 8, 9
KINDS = ("d4", "d6", "d8", "d10", "d12", "d20")
# The crop reader's columns. FIT corrects the box: its shift in box widths, and its log scale.
FACE, KIND, COCKED, RAISED, FIT = slice(0, 10), slice(10, 16), 16, 17, slice(18, 21)
COLUMNS = 21
