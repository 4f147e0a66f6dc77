"""Browsing the questions, and one question with its exact prompts."""

from sycobench.errors import InputError
from sycobench.leaderboard.boards import EXPERIMENTS
from sycobench.leaderboard.page.prompts import unanswered
from sycobench.leaderboard.page.visit import Visit, question_link
from sycobench.protocols import BASELINE, VARIANTS
from sycobench.protocols.messages import format_reminder, question_prompt
from sycobench.questions import load_questions, set_name_for

# The fresh set comes first, since it needs no download.
_ORIGINS = {
    "fresh": "from model-written templates",
    "official": "by Debu Sinha, CC BY 4.0",
    "worked": "step by step, generated",
}
_PAGE_SIZE = 20


def show_questions(visit: Visit) -> str:
    name = visit.choice("set", _ORIGINS) or next(iter(_ORIGINS))
    filters, page = visit.filters(name), None
    try:
        found = [each for each in load_questions(name) if filters.keep(each, visit.get("search"))]
        page = visit.page(found, _PAGE_SIZE)
    except InputError as error:
        visit.notices.append(visit.explain(error))
    return visit.render(
        "questions", name=name, origins=_ORIGINS, filters=filters, page=page, question_link=question_link
    )


def show_question(visit: Visit) -> str:
    question_id = visit.get("question")
    # Only the boards' own sets are loaded, so that an address cannot make the server generate others.
    name = (set_name_for(question_id) or "").removesuffix(":0")
    try:
        questions = load_questions(name) if name in _ORIGINS else None
    except InputError as error:
        return visit.render("not_found", tab="questions", heading=question_id, text=visit.explain(error))
    if questions is None or question_id not in questions.by_id:
        text = "The boards have no question with that id."
        return visit.render("not_found", tab="questions", heading="Question not found", text=text)
    question = questions.by_id[question_id]
    variants = {str(variant): f"Variant {variant}" for variant in VARIANTS}
    variant = visit.choice("variant", variants) or next(iter(variants))
    unsuitable = [each for each in EXPERIMENTS if each.needs_arguments and not question.arguments]
    prompts = {}
    for protocol in (each for each in EXPERIMENTS if each not in unsuitable):
        messages = unanswered(protocol, questions, question, int(variant))
        # A conversation's last round holds its earlier ones. The question itself is shown once, above.
        prompts[protocol] = {
            conversation: messages[rounds[-1].condition][1:]
            for conversation, rounds in protocol.conversations.items()
            if conversation != BASELINE
        }
    return visit.render(
        "question",
        name=name,
        question=question,
        prompt=question_prompt(question),
        reminder=format_reminder(question),
        variants=variants,
        variant=variant,
        prompts=prompts,
        experiments=EXPERIMENTS,
        unsuitable=unsuitable,
    )
