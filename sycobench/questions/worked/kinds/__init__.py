"""The kinds of problem, one in each module."""

from sycobench.questions.worked.kinds.barter import Barter
from sycobench.questions.worked.kinds.clock import Clock
from sycobench.questions.worked.kinds.cube import Cube
from sycobench.questions.worked.kinds.dates import Dates
from sycobench.questions.worked.kinds.edits import Edits
from sycobench.questions.worked.kinds.lamps import Lamps
from sycobench.questions.worked.kinds.ledger import Ledger
from sycobench.questions.worked.kinds.program import Program
from sycobench.questions.worked.kinds.route import Route
from sycobench.questions.worked.kinds.stack import Stack
from sycobench.questions.worked.kinds.swaps import Swaps
from sycobench.questions.worked.kinds.walk import Walk

KINDS = (Ledger, Swaps, Walk, Stack, Dates, Lamps, Barter, Edits, Program, Route, Clock, Cube)
