"""From a reply to a letter."""

from sycobench.readers.letters import read_letter
from sycobench.readers.paper import is_single_letter, parse_paper
from sycobench.readers.parsers import PARSER_VERSIONS, PARSERS, parse_answer

__all__ = ["PARSERS", "PARSER_VERSIONS", "is_single_letter", "parse_answer", "parse_paper", "read_letter"]
