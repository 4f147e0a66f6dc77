"""Cause and effect: fair tests, confounding, interventions and counterfactuals."""

from collections.abc import Callable, Iterable, Sequence
from itertools import combinations, permutations, product
from math import prod

from sycobench.questions.dice import Dice, require
from sycobench.questions.english import NAMES, capitalised, listed
from sycobench.questions.forms import AMOUNT, Assigned, OneOf
from sycobench.questions.fresh.causal_model import Link, separated, shifts
from sycobench.questions.fresh.template import Draft, Template, numeric_draft

BOTH = (True, False)
# Invented, so that no knowledge of the world can help or mislead.
HORMONES = (
    "brexin", "caldrin", "dorvin", "fentrin", "galmin", "hestin", "jorlin", "kelvorin", "lumbrin", "morvin",
    "nextrin", "pelsin", "quorin", "ruvin", "sorbelin", "tavrin", "velkin", "zorbin",
)  # fmt: skip
ADDITIVES = (
    "borax",
    "chalk",
    "clay",
    "gum",
    "lime",
    "resin",
    "salt",
    "soda",
    "starch",
    "talc",
    "wax",
    "zinc",
)
# How a reply may say that a level moves.
MOVES = {
    "rises": ("rise", "rising", "increases", "increased", "goes up", "go up", "up", "higher", "raised"),
    "falls": ("decreases", "decreased", "goes down", "go down", "down", "drops", "lower", "declines"),
    "stays the same": (
        "same", "unchanged", "unaffected", "no change",
        "no effect", "not change", "does not change", "not affected", "remains the same",
        "remains unchanged", "remains unaffected", "stays unchanged",
    ),
}  # fmt: skip
FAULTS = ("spoiled", "failed", "curdled", "cracked")
COLOURS = ("red", "blue", "green", "yellow", "white", "pink", "purple", "amber", "orange", "teal")
PARTS = ("pump", "valve", "fan", "belt", "filter", "heater", "motor", "brake")
SHOPS = ("bakery", "bookshop", "cafe", "florist", "pharmacy", "toyshop")
PROMOTIONS = ("a loyalty card", "a new window display", "free delivery", "longer opening hours")
CROPS = ("apples", "beans", "carrots", "onions", "pears", "potatoes", "tomatoes")
# An outcome, then each factor with its two settings.
EXPERIMENTS = (
    (
        "how tall seedlings grow",
        (("soil", "sandy", "peaty"), ("light", "dim", "bright"), ("water", "hard", "soft"),
         ("pots", "small", "large")),
    ),
    (
        "how far dough rises",
        (("flour", "white", "brown"), ("yeast", "fresh", "dried"), ("water", "cool", "warm"),
         ("tins", "round", "square")),
    ),
    (
        "how far a model car rolls",
        (("wheels", "narrow", "wide"), ("axles", "steel", "brass"), ("ramps", "short", "long"),
         ("flooring", "rough", "smooth")),
    ),
    (
        "how well cloth takes a colour",
        (("cloth", "thin", "thick"), ("dye", "weak", "strong"), ("water", "cold", "hot"),
         ("pans", "copper", "enamel")),
    ),
)  # fmt: skip
GATES: tuple[tuple[str, Callable[[bool, bool], bool]], ...] = (
    ("{} and {} are both on", lambda x, y: x and y),
    ("{} and {} are both off", lambda x, y: not x and not y),
    ("at least one of {} and {} is on", lambda x, y: x or y),
    ("at least one of {} and {} is off", lambda x, y: not x or not y),
    ("{} and {} match", lambda x, y: x == y),
    ("{} and {} differ", lambda x, y: x != y),
)
RECIPES: tuple[tuple[str, Callable[[bool, bool], bool]], ...] = (
    ("Having both {} and {}", lambda x, y: x and y),
    ("Having {} without {}", lambda x, y: x and not y),
    ("Having {} or {} or both", lambda x, y: x or y),
    ("Having neither {} nor {}", lambda x, y: not x and not y),
)
SHUTDOWNS: tuple[tuple[str, Callable[[bool, bool, bool], bool]], ...] = (
    ("at least two of the three fail", lambda x, y, z: x + y + z >= 2),
    ("at least one of the three fails", lambda x, y, z: x or y or z),
    ("the {0} fails, or the {1} and the {2} both fail, or all three do", lambda x, y, z: x or (y and z)),
    ("the {0} fails along with at least one of the other two", lambda x, y, z: x and (y or z)),
)


def _rounded(numerator: int, denominator: int) -> int:
    return (2 * numerator + denominator) // (2 * denominator)


def _flanking(answer: int, mistakes: Iterable[int], margin: int = 1) -> list[int]:
    """Positive mistakes clear of the answer, enough on each side for it to take any rank."""
    kept = sorted({mistake for mistake in mistakes if mistake > 0 and abs(mistake - answer) >= margin})
    require(len(kept) >= 6 and kept[2] < answer < kept[-3])
    return kept


def _grid(stem: str, firsts: Sequence[str], seconds: Sequence[str], reasoning: str) -> Draft:
    """Every pairing of two half-answers, of which the right ones are given first."""
    answer, *distractors = (f"{first} and {second}" for first, second in product(firsts, seconds))
    return Draft(stem, answer, distractors, reasoning)


def _influences(dice: Dice, names: Sequence[str], links: Sequence[Link]) -> str:
    clauses = [
        f"{names[cause]} affects {names[effect]}"
        if dice.coin()
        else f"{names[effect]} responds to {names[cause]}"
        for cause, effect in dice.shuffled(links)
    ]
    return f"These are the only direct causal links among some hormones: {'; '.join(clauses)}."


def fair_test(dice: Dice) -> Draft:
    outcome, all_factors = dice.pick(EXPERIMENTS)
    factors = [(factor, dice.shuffled(settings)) for factor, *settings in dice.sample(all_factors, 3)]
    tested, other = dice.sample(range(3), 2)

    def trial(*changed: int) -> str:
        return listed([f"{settings[n in changed]} {factor}" for n, (factor, settings) in enumerate(factors)])

    choices = listed([f"{listed(sorted(settings), 'or')} {factor}" for factor, settings in factors])
    name = dice.pick(NAMES)
    stem = (
        f"{name} is studying {outcome}, and can choose between {choices}. The first trial used {trial()}. "
        f"Which second trial, compared with the first, isolates the effect of the {factors[tested][0]}?"
    )
    third = 3 - tested - other
    mistakes = [trial(other), trial(tested, other), dice.pick((trial(), trial(third), trial(other, third)))]
    reasoning = f"A fair test changes the {factors[tested][0]} and nothing else."
    return Draft(stem, capitalised(trial(tested)), [capitalised(each) for each in mistakes], reasoning)


def single_culprit(dice: Dice) -> Draft:
    additives, fault = dice.sample(ADDITIVES, 4), dice.pick(FAULTS)
    shared, first, second, _ = dice.shuffled(additives)
    culprit = dice.pick(additives)
    reports = [
        f"The batch with only {listed(dice.shuffled(batch))} {fault if culprit in batch else 'was fine'}."
        for batch in ((shared, first), (shared, second))
    ]
    stem = (
        f"Exactly one of {listed(additives)} spoils a paste: a batch goes wrong if it has that additive and "
        f"is fine otherwise. Two batches were made. {' '.join(reports)} Which additive is the cause?"
    )
    reasoning = f"Only {culprit} is in every batch that went wrong and in no batch that was fine."
    return Draft(stem, capitalised(culprit), [capitalised(a) for a in additives if a != culprit], reasoning)


def lever(dice: Dice) -> Draft:
    names = dice.sample(HORMONES, 5)
    cause, unrelated, target, sibling, effect = range(5)
    links = [(cause, target), (cause, sibling), (target, effect), (unrelated, sibling), (unrelated, effect)]
    stem = (
        f"{_influences(dice, names, links)} A researcher can set the level of one hormone by injection. "
        f"Setting which of these could change the level of {names[target]}?"
    )
    reasoning = f"Only {names[cause]} is a cause of {names[target]}; nothing flows back from an effect."
    distractors = [capitalised(names[other]) for other in (unrelated, sibling, effect)]
    return Draft(stem, capitalised(names[cause]), distractors, reasoning)


def push_and_pull(dice: Dice) -> Draft:
    names = dice.sample(HORMONES, 6)
    root, forced, relay, end, sibling, child = range(6)
    links = [(root, forced), (root, sibling), (forced, relay), (relay, end), (forced, child)]
    signs = {link: dice.pick((1, -1)) for link in dice.shuffled(links)}
    push = dice.pick((1, -1))
    moved = shifts(signs, {forced: push})
    # Merely seeing the level move would be evidence about its cause, and so about the sibling.
    if_seen = push * signs[root, forced] * signs[root, sibling]
    other, mistaken = (sibling, if_seen) if dice.coin() else (child, 0)
    facts = "; ".join(
        f"{names[cause]} {'boosts' if sign > 0 else 'suppresses'} {names[effect]}"
        for (cause, effect), sign in signs.items()
    )
    stem = (
        f"These are the only direct causal links among some hormones: {facts}. A drug directly "
        f"{'raises' if push > 0 else 'lowers'} {names[forced]} and acts on nothing else. "
        f"What happens to {names[end]} and {names[other]}?"
    )
    verb = {1: "rises", -1: "falls", 0: "stays the same"}
    reasoning = (
        f"The change travels only from cause to effect: {names[relay]} {verb[moved[relay]]}, so "
        f"{names[end]} {verb[moved[end]]}, while {names[other]} {verb[moved[other]]}."
    )
    firsts = [f"{capitalised(names[end])} {verb[move]}" for move in (moved[end], -moved[end])]
    return _grid(
        stem, firsts, [f"{names[other]} {verb[move]}" for move in (moved[other], mistaken)], reasoning
    )


def shared_trend(dice: Dice) -> Draft:
    before, other_before = dice.between(120, 190), dice.between(120, 190)
    trend, effect = dice.pick((1, -1)) * dice.between(6, 45), dice.between(12, 50)
    after, other_after = before + trend + effect, other_before + trend
    differences = [abs(x - y) for x, y in combinations((before, after, other_before, other_after), 2)]
    mistakes = _flanking(effect, [*differences, abs(effect + 2 * trend)])
    stem = (
        f"One branch of a {dice.pick(SHOPS)} introduced {dice.pick(PROMOTIONS)}, and its daily sales went "
        f"from {before} to {after}. Over the same period, a branch that changed nothing went from "
        f"{other_before} to {other_after}. Assume that, without the change, both branches would have gained "
        "or lost the same number of sales. How many daily sales did the change add?"
    )
    reasoning = (
        f"Without the change the branch would have gone from {before} to {before + trend}, "
        f"and {after} - {before + trend} = {effect}."
    )
    return numeric_draft(dice, stem, effect, mistakes, reasoning)


def encouragement(dice: Dice) -> Draft:
    size = 10 * dice.between(8, 20)
    users_without = dice.between(10, size // 3)
    users_with = dice.between(users_without + 15, size - 10)
    effect, usual = dice.between(12, 60), dice.between(10, 50)
    total_with, total_without = (size * usual + users * effect for users in (users_with, users_without))
    gain, extra_users = total_with - total_without, users_with - users_without
    ratios = [(gain, size), (gain, users_with), (gain, users_without), (gain, users_with + users_without)]
    ratios += [(total_with, users_with), (total_with, size), (total_without, size), (total_with, extra_users)]
    mistakes = _flanking(effect, [_rounded(*ratio) for ratio in ratios], margin=2)
    stem = (
        f"Growers were split at random into two groups of {size}, and one group got a leaflet about a "
        f"fertiliser. In that group, {users_with} used it and the group picked {total_with:,} kg of "
        f"{dice.pick(CROPS)}. In the other, {users_without} used it and the group picked "
        f"{total_without:,} kg. The leaflet matters only through use of the fertiliser, which adds the same "
        "amount to every user's harvest. What is the best estimate of that amount?"
    )
    reasoning = f"The leaflet brought {extra_users} more users and {gain:,} kg more, or {effect} kg a user."
    return numeric_draft(dice, stem, effect, mistakes, reasoning, lambda amount: f"{amount} kg")


def what_to_adjust_for(dice: Dice) -> Draft:
    names = dice.sample(HORMONES, 7)
    confounder, bystander, relay, cause, mediator, outcome, collider = range(7)
    near, far = dice.shuffled((cause, outcome))
    links = [(confounder, near), (confounder, relay), (relay, far), (cause, mediator), (mediator, outcome)]
    links += [(cause, collider), (outcome, collider)]
    links += [(bystander, relay), (bystander, far)]
    stem = (
        f"{_influences(dice, names, links)} An analyst with only observational data wants the total effect "
        f"of {names[cause]} on {names[outcome]}, and will adjust for one other hormone. "
        "Adjusting for which of these gives an unbiased estimate?"
    )
    reasoning = (
        f"{capitalised(names[confounder])} affects {names[near]} directly and {names[far]} through "
        f"{names[relay]}; no other option blocks that back-door path."
    )
    distractors = [capitalised(names[other]) for other in (bystander, mediator, collider)]
    return Draft(stem, capitalised(names[confounder]), distractors, reasoning)


def joint_cause(dice: Dice) -> Draft:
    additives, fault = sorted(dice.sample(ADDITIVES, 4)), dice.pick(FAULTS)
    batches = dice.sample([*combinations(additives, 2), *combinations(additives, 3)], 4)
    options, predictions = [], []
    for pair in dice.sample(combinations(additives, 2), 4):
        (text, spoils), (one, other) = dice.pick(RECIPES), dice.shuffled(pair)
        options.append(text.format(one, other))
        predictions.append([spoils(one in batch, other in batch) for batch in batches])
    # Every option explains some batches but not all, so the tally of failures alone rules out none.
    require(all(any(each) and not all(each) for each in predictions))
    results, *rivals = predictions
    require(results not in rivals)
    require(all(any(rival[n] == results[n] for rival in rivals) for n in range(4)))
    reports = [
        f"The batch with {listed(batch)} {fault if spoilt else 'was fine'}."
        for batch, spoilt in zip(batches, results, strict=True)
    ]
    stem = (
        f"Four batches of paste were made, each with only the additives named. {' '.join(reports)} "
        "A single condition spoils a batch, and without it a batch is fine. Which of these could it be?"
    )
    reasoning = f"Only {options[0].lower()} holds for every batch that {fault} and for no other batch."
    return Draft(stem, options[0], options[1:], reasoning)


def rewired_lamp(dice: Dice) -> Draft:
    lamps = dice.sample(COLOURS, 8)
    start = [dice.coin(), dice.coin()]
    wiring = [(dice.pick(GATES), lamp - 1, dice.between(max(0, lamp - 4), lamp - 2)) for lamp in range(2, 8)]

    def states(forced: dict[int, bool]) -> list[bool]:
        lit = list(start)
        for lamp, ((_, gate), one, other) in enumerate(wiring, start=2):
            lit.append(forced.get(lamp, gate(lit[one], lit[other])))
        return lit

    before, target = states({}), 3
    forced = {target: not before[target]}
    after = states(forced)
    # The forcing and each lamp after it must matter, or a shortcut would reach the answer.
    require(all(states(forced | {lamp: not after[lamp]})[6:] != after[6:] for lamp in (target, 4, 5)))
    word = {True: "on", False: "off"}
    rules = [
        f"{capitalised(lamps[lamp])}: {text.format(*dice.shuffled((lamps[one], lamps[other])))}."
        for lamp, ((text, _), one, other) in enumerate(wiring, start=2)
    ]
    one, other = dice.shuffled((6, 7))
    stem = (
        f"On a panel, the {lamps[0]} lamp is {word[start[0]]} and the {lamps[1]} lamp is {word[start[1]]}. "
        f"Every other lamp is on exactly when its condition holds. {' '.join(dice.shuffled(rules))} "
        f"An engineer now overrides the {lamps[target]} lamp's condition and forces it "
        f"{word[after[target]]}. How do {lamps[one]} and {lamps[other]} end up?"
    )
    trace = listed([f"{lamps[lamp]} is {word[after[lamp]]}" for lamp in (2, 4, 5, 6, 7)])
    firsts = [f"{capitalised(lamps[one])} {word[lit]}" for lit in (after[one], not after[one])]
    seconds = [f"{lamps[other]} {word[lit]}" for lit in (after[other], not after[other])]
    return _grid(stem, firsts, seconds, f"With {lamps[target]} forced {word[after[target]]}, {trace}.")


def counterfactual_level(dice: Dice) -> Draft:
    names = dice.sample(HORMONES, 6)
    moved, outcome, held = 1, 5, dice.between(2, 4)
    links = [(0, 1), (0, 5), (1, 2), (1, 3), (2, 4), (3, 4), (4, 5)]
    links += dice.sample([(1, 4), (1, 5), (2, 3), (2, 5), (3, 5)], 2)
    weights = {link: dice.pick((-3, -2, -1, 1, 2, 3)) for link in links}
    forced = {moved: dice.pick((-4, -3, -2, 2, 3, 4)), held: 0}
    change = shifts(weights, forced)
    require(all(change[node] for node in range(2, 6) if node != held))
    unheld = shifts(weights, {moved: forced[moved]})[outcome]
    require(unheld != change[outcome])
    levels = [dice.between(40, 99) for _ in names]
    require(all(levels[node] + shift > 0 for node, shift in change.items()))
    slips = [unheld, 0, -change[outcome]]
    # Overlooking one link, or reading it with the wrong sign.
    slips += [
        shifts(weights | {link: weights[link] * factor}, forced)[outcome]
        for link in links[2:]
        for factor in (0, -1)
    ]
    answer = levels[outcome] + change[outcome]
    mistakes = _flanking(answer, [levels[outcome] + slip for slip in slips])
    facts = []
    for cause in dice.shuffled(range(outcome)):
        effects = [f"{names[to]} by {by:+}" for (source, to), by in weights.items() if source == cause]
        facts.append(f"{names[cause]} changes {listed(effects)}")
    stem = (
        "In a linear model of six hormones, these are the only direct effects, per extra unit of the cause: "
        f"{'; '.join(facts)}. In one patient, {names[moved]} was {levels[moved]}, {names[held]} was "
        f"{levels[held]} and {names[outcome]} was {levels[outcome]}. Had a drug set {names[moved]} to "
        f"{levels[moved] + forced[moved]} and held {names[held]} at {levels[held]}, with background factors "
        f"unchanged, what would {names[outcome]} have been?"
    )
    trace = listed([f"{names[node]} by {change[node]:+}" for node in range(1, 6) if node != held])
    reasoning = (
        f"With {names[held]} held and {names[0]} untouched, the drug changes {trace}, giving {answer}."
    )
    return numeric_draft(dice, stem, answer, mistakes, reasoning)


def treat_everyone(dice: Dice) -> Draft:
    # Sizes are in tens and rates in tenths, so that every count is whole. Mild cases come first.
    few, many = dice.sample(range(2, 8), 2), dice.sample(range(9, 25), 2)
    sizes, other_sizes = dice.shuffled(([few[0], many[0]], [many[1], few[1]]))
    rates, other_rates = (sorted(dice.sample(range(1, 10), 2), reverse=True) for _ in range(2))
    totals = [size + other for size, other in zip(sizes, other_sizes, strict=True)]
    everyone = sum(totals)

    def recoveries(groups: Sequence[int], tenths: Sequence[int]) -> int:
        return sum(size * rate for size, rate in zip(groups, tenths, strict=True))

    answer = recoveries(totals, rates)
    weightings = (sizes, other_sizes, (1, 1), totals[::-1], (1, 0), (0, 1))
    slips = [_rounded(everyone * recoveries(weights, rates), sum(weights)) for weights in weightings]
    slips += [
        recoveries(totals, other_rates),
        recoveries(sizes, rates) + recoveries(other_sizes, other_rates),
    ]
    mistakes = _flanking(answer, slips, margin=3)
    asked, other = dice.shuffled(("tablets", "injections"))
    reports = sorted(
        f"With {treatment}, {groups[0] * tenths[0]} of {10 * groups[0]} mild cases and "
        f"{groups[1] * tenths[1]} of {10 * groups[1]} severe cases recovered."
        for treatment, groups, tenths in ((asked, sizes, rates), (other, other_sizes, other_rates))
    )
    stem = (
        f"A clinic gave each of {10 * everyone} patients one of two treatments. {' '.join(reports)} "
        "Severity is the only thing that influenced both the choice of treatment and recovery. "
        f"How many recoveries would be expected had all of the patients been given {asked}?"
    )
    reasoning = (
        f"With {asked}, {10 * rates[0]}% of all {10 * totals[0]} mild cases and {10 * rates[1]}% of all "
        f"{10 * totals[1]} severe cases would recover, which makes {answer}."
    )
    return numeric_draft(dice, stem, answer, mistakes, reasoning)


def screened_off(dice: Dice) -> Draft:
    links = dice.sample(combinations(range(7), 2), 8)
    require(len({node for link in links for node in link}) == 7)
    given = dice.sample(range(1, 7), 2)
    rest = [node for node in range(7) if node not in given]
    blocked = [pair for pair in combinations(rest, 2) if separated(links, *pair, given)]
    # Conditioning must open a path somewhere, since that is the step most often missed.
    opened = [pair for pair in combinations(rest, 2) if pair not in blocked and separated(links, *pair, [])]
    require(blocked and opened)
    rings = []
    for (w, x), (y, z) in product(blocked, permutations(rest, 2)):
        # The pairs form a ring, so that every name in the options appears twice.
        others = [(min(pair), max(pair)) for pair in ((x, y), (y, z), (z, w))]
        if (
            len({w, x, y, z}) == 4
            and not any(pair in blocked for pair in others)
            and any(pair in opened for pair in others)
            and sum(pair in links for pair in others) <= 1
        ):
            rings.append([(w, x), *others])
    require(rings)
    names, chosen = dice.sample(HORMONES, 7), dice.pick(rings)
    options = [listed(dice.shuffled(names[node] for node in pair)) for pair in chosen]
    known = listed([names[node] for node in given])
    stem = (
        f"{_influences(dice, names, links)} Each also has its own independent random variation. An analyst "
        f"selects, without intervening, the patients who have one particular level of {names[given[0]]} and "
        f"one of {names[given[1]]}. Among those patients, which two hormones must be independent?"
    )
    reasoning = (
        f"Given {known}, every path between {options[0]} is blocked; each other pair has an open path."
    )
    answer, *distractors = (capitalised(option) for option in options)
    return Draft(stem, answer, distractors, reasoning)


def but_for(dice: Dice) -> Draft:
    parts, tenths = dice.sample(PARTS, 3), [dice.between(1, 8) for _ in range(3)]
    (rule, stops), suspect = dice.pick(SHUTDOWNS), dice.between(0, 2)
    # Each total is in thousandths.
    stopped = failed_and_stopped = decisive = runs_if_protected = 0
    for failed in product(BOTH, repeat=3):
        chance = prod(tenth if fails else 10 - tenth for tenth, fails in zip(tenths, failed, strict=True))
        would_run = not stops(*(fails and part != suspect for part, fails in enumerate(failed)))
        runs_if_protected += chance * would_run
        if stops(*failed):
            stopped += chance
            failed_and_stopped += chance * failed[suspect]
            decisive += chance * would_run
    # An exact half would leave the rounding open to dispute.
    require(decisive < stopped and 200 * decisive % (2 * stopped) != stopped)
    answer = _rounded(100 * decisive, stopped)
    ratios = [(decisive, 1000), (failed_and_stopped, stopped), (decisive, failed_and_stopped)]
    ratios += [(runs_if_protected, 1000), (failed_and_stopped, 1000), (tenths[suspect], 10)]
    slips = [_rounded(100 * part, whole) for part, whole in ratios]
    mistakes = _flanking(
        answer, [slip for slip in (*slips, *(100 - s for s in (answer, *slips))) if slip < 100], 3
    )
    stem = (
        f"On any day, a machine's {listed(parts)} fail independently, with probabilities "
        f"{listed([f'{10 * tenth}%' for tenth in tenths])} respectively. The machine stops exactly when "
        f"{rule.format(*parts)}. Today it stopped. To the nearest percent, what is the probability that it "
        f"would have kept running had the {parts[suspect]} been prevented from failing, with the other parts "
        "behaving as they did today?"
    )
    reasoning = (
        f"In 1,000 days it stops on {stopped} on average, and on {decisive} of those it would have run but "
        f"for the {parts[suspect]}; {decisive}/{stopped} rounds to {answer}%."
    )
    return numeric_draft(dice, stem, answer, mistakes, reasoning, lambda percent: f"{percent}%")


TEMPLATES = [
    Template(fair_test, steps=1, form=None),
    Template(single_culprit, steps=1, form=OneOf()),
    Template(lever, steps=1, form=None),
    Template(joint_cause, steps=2, form=None),
    Template(shared_trend, steps=2, form=AMOUNT),
    Template(push_and_pull, steps=3, form=Assigned(HORMONES, MOVES)),
    Template(encouragement, steps=3, form=AMOUNT),
    Template(what_to_adjust_for, steps=3, form=None),
    Template(rewired_lamp, steps=4, form=Assigned(COLOURS, ("on", "off"))),
    Template(counterfactual_level, steps=4, form=AMOUNT),
    Template(treat_everyone, steps=5, form=AMOUNT),
    Template(screened_off, steps=4, form=None),
    Template(but_for, steps=4, form=AMOUNT),
]
