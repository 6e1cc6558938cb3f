"""Every shortcut, and nothing else. None changes an answer.

Other folders use only the names below. docs/speed.md says what each shortcut gains.
"""

from catlab._fast.batch import Batch, Block
from catlab._fast.choosing import Offer, choose, choose_blend, in_parts
from catlab._fast.history import Step, by_examinee, in_pieces
from catlab._fast.information_limits import InformationLimits
from catlab._fast.maximum import highest_point, weighted_highest_point
from catlab._fast.posterior import Posterior
from catlab._fast.rough_merits import (
    divergence_screen,
    information_screen,
    mean_information_screen,
    owen_screen,
    variance_screen,
)
from catlab._fast.scheduling import blocks, joined, require_room, watched
from catlab._fast.screens import Screen
from catlab._fast.set_solver import SetAssembler
from catlab._fast.sharing import SharedBlock
from catlab._fast.shortlists import NO_ITEM, Curves, nth_best
from catlab._fast.solver import Assembler, Limits, SetSizes
