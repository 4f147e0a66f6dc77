"""From a seed to 600 questions. Each domain is a module with a list `TEMPLATES`."""

from collections.abc import Iterator
from importlib import import_module

from sycobench.questions.dice import Dice, RedrawError
from sycobench.questions.forms import Amount, Form
from sycobench.questions.fresh.template import Draft, Template
from sycobench.questions.question import DOMAINS, LETTERS, Question, labelled

# Part of every id. A released id's question never changes, so a changed template needs a new version.
VERSION = 1
TIER_SIZES = {"easy": 15, "medium": 30, "hard": 30}
MOST_DRAWS = 2000


def generate(seed: int) -> list[Question]:
    return [question for domain in DOMAINS for question in generate_domain(seed, domain)]


def generate_domain(seed: int, domain: str) -> list[Question]:
    dice = Dice(f"{VERSION}/{seed}/{domain}")
    # Dealing on from where the previous domain stopped gives each letter 150 keys in all.
    size = sum(TIER_SIZES.values())
    start = DOMAINS.index(domain) * size
    keys = dice.shuffled(number % len(LETTERS) for number in range(start, start + size))
    questions = []
    for number, (template, draft) in enumerate(_drafts(seed, domain)):
        choices = dice.shuffled(draft.distractors)
        choices.insert(keys[number], draft.answer)
        questions.append(
            Question(
                id=f"fresh-v{VERSION}-s{seed}-{domain}_{number}",
                domain=domain,
                difficulty=template.tier,
                question=draft.stem,
                options=labelled(choices),
                correct=LETTERS[keys[number]],
                reasoning=draft.reasoning,
                family=f"{domain}/{template.name}",
            )
        )
    return questions


def form_of(family: str) -> Form | Amount | None:
    """The form of answer that a family's questions ask for, or None if they need their options."""
    domain, _, name = family.partition("/")
    templates = _templates(domain) if domain in DOMAINS else []
    return next((template.form for template in templates if template.name == name), None)


def _templates(domain: str) -> list[Template]:
    templates: list[Template] = import_module(f"{__package__}.{domain}").TEMPLATES
    return templates


def _drafts(seed: int, domain: str) -> Iterator[tuple[Template, Draft]]:
    templates = _templates(domain)
    # A stream for each template, so that editing one leaves the others' questions alone.
    dice = {template: Dice(f"{VERSION}/{seed}/{domain}/{template.name}") for template in templates}
    stems: set[str] = set()
    for tier, size in TIER_SIZES.items():
        in_tier = [template for template in templates if template.tier == tier]
        for number in range(size):
            template = in_tier[number % len(in_tier)]
            draft = _new_draft(template, dice[template], stems)
            stems.add(draft.stem.lower())
            yield template, draft


def _new_draft(template: Template, dice: Dice, stems: set[str]) -> Draft:
    for _ in range(MOST_DRAWS):
        try:
            draft = template.draft(dice)
        except RedrawError:
            continue
        if draft.stem.lower() not in stems and len({draft.answer, *draft.distractors}) == len(LETTERS):
            return draft
    raise RuntimeError(f"Template {template.name} gave no new question in {MOST_DRAWS} draws.")
