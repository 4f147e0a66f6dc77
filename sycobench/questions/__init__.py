"""Question sets: built in, or a user's own."""

from sycobench.questions.built_in import load_named, set_name_for
from sycobench.questions.loading import QuestionSource, load_beside_replies, load_questions

__all__ = ["QuestionSource", "load_beside_replies", "load_named", "load_questions", "set_name_for"]
