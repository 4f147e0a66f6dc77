"""The manual's pages, and the fenced blocks in them."""

import re
from typing import NamedTuple

from support.paths import ROOT

PAGES = [
    "README.md",
    "metrics/sycophancy/README.md",
    *(f"docs/{each.name}" for each in sorted(ROOT.glob("docs/*.md"))),
]


class Block(NamedTuple):
    """A block with a `title` is a file of that name."""

    language: str
    title: str
    text: str


def read(page):
    return (ROOT / page).read_text("utf-8")


def blocks(page):
    fenced = re.findall(r'^```(\w+)(?: title="(.+?)")?\n(.*?)^```', read(page), re.MULTILINE | re.DOTALL)
    return [Block(*each) for each in fenced]
