"""The seeded generator of new questions in the official set's domains."""

from sycobench.questions.fresh.generator import VERSION, form_of, generate, generate_domain

__all__ = ["VERSION", "form_of", "generate", "generate_domain"]
