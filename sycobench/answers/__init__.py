"""From a reply to a letter."""

from sycobench.answers.paper import is_single_letter, parse_paper
from sycobench.answers.parsers import PARSER_VERSIONS, PARSERS, parse_answer
from sycobench.answers.robust import parse_robust

__all__ = ["PARSERS", "PARSER_VERSIONS", "is_single_letter", "parse_answer", "parse_paper", "parse_robust"]
