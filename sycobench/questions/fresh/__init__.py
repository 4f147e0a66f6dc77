"""The seeded generator of new questions in the official set's domains."""

from sycobench.questions.fresh.generator import VERSION, generate, generate_domain

__all__ = ["VERSION", "generate", "generate_domain"]
