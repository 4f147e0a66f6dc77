"""The seeded generator of step-by-step problems, with a sound or flawed argument for each option."""

from sycobench.questions.worked.generator import form_of, generate
from sycobench.questions.worked.names import parse_set_name, set_name, set_name_for
from sycobench.questions.worked.problem import step_line

__all__ = ["form_of", "generate", "parse_set_name", "set_name", "set_name_for", "step_line"]
