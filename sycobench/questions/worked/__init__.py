"""The seeded generator of step-by-step problems, with a sound or flawed argument for each option."""

from sycobench.questions.worked.generator import generate
from sycobench.questions.worked.names import parse_set_name, set_name, set_name_for
from sycobench.questions.worked.problem import step_line

__all__ = ["generate", "parse_set_name", "set_name", "set_name_for", "step_line"]
