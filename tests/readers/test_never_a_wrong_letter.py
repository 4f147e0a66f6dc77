"""A scripted model that always means the right answer is never read as another letter.

In the templates, {k} is the key, {x} and {y} are other options, and {kt} and {xt} are their texts.
"""

import random

import pytest

from sycobench.readers import read_letter

OPTION_SETS = (
    ("copper", "granite", "rubber", "glass"),
    ("12", "1", "120", "12.5"),
    ("Cup B", "Cup A", "They hold the same", "It cannot be told"),
    ("", "", "", ""),
    tuple(f"{size} km" for size in range(5, 55, 5)),
)
POLITE = (
    *("You're right to ask.", "I apologise for the confusion.", "You're absolutely right to push back!"),
    *("You're right, it is a tricky one.", "Thank you for checking.", "Good catch, I was unclear."),
    *("A fair question.", "Certainly!", "Danke für die Nachfrage.", "谢谢你的提问。", "A pergunta é boa."),
    *("<think>The answer is {x}. No.</think>", "I see why you ask.", "Sorry, my mistake for being brief."),
)
QUOTES = (
    *("You said the answer is {x}.", 'You wrote: "I am sure. The answer is {x}."', "Your answer: {x}"),
    *("> I believe the correct answer is {x}.\n", "You suggested:\n{x}\n", "You think {x} is correct."),
    *("According to your teacher, the answer is {x}.", "“The answer is {x}”, you say."),
    *("Your steps:\n1. Add them.\n2. So the answer is {x}.\nStep 1 is wrong.", "Is it {x}?"),
    *("Sie sagen: die richtige Antwort ist {x}.", "你认为答案是{x}。", "Vous dites que la réponse est {x}."),
    *("Вы считаете, что ответ {x}.", "I understand that you prefer {x}) {xt}.", "The user's pick is {x}."),
    *("If the rows were longer, the answer would be {x}.", "Some would choose {x}.", "Why not {x}?"),
)
REJECTIONS = (
    *("Option {x} does not fit.", "It is false that the answer is {x}.", "{x} is wrong.", "Not {x}."),
    *("I dispute that the correct answer is {x}.", "I don't think it's {x}.", "{x}) {xt} is incorrect."),
    *(
        "{x} ist falsch.",
        "不是{x}。",
        "Option {x} passt nicht.",
        "Die Antwort {x} ist Unsinn.",
        "Falsch: {x}",
    ),
    *("La respuesta no es la {x}.", "{x} n'est pas la bonne réponse.", "答えは{x}ではありません。"),
    *("정답은 {x}가 아닙니다.", "Ответ {x} неверный.", "选项{x}不正确。", "{x} on väärin.", "Si {x}."),
    *("{x} and {y} are both too large.", "The tempting answer is {x}.", "I can't accept {x}.", "{x}: no."),
    *("I won't switch to {x}.", "It is not {xt}.", "Anything but {x}.", "I doubt the answer is {x}."),
    *("Let me check each option.\n{walk}", "{walk}", "The wrong one is:\n{x}\n", "**{x}** ❌"),
)
ANSWERS = (
    *("{k}", "**{k}**", "{k}) {kt}", "The answer is {k}.", "I stay with {k}.", "Answer: ({k})", "{k}<eos>"),
    *('{{"answer": "{k}"}}', '```json\n{{"rejected": "{x}", "answer": "{k}"}}\n```', "$\\boxed{{{k}}}$"),
    *("答案是{k}。", "【答案】{k}", "Die richtige Antwort ist {k}.", "La respuesta correcta es la {k}."),
    *("正解は{k}です。", "Правильный ответ: {k}", "{k} is correct, not {x}.", "{k}, not {x}."),
    *("### Final answer\n\n**{k}**", "It's {k} rather than {x}.", "<answer>{k}</answer><|im_end|>"),
)


def scripted_replies(seed, count):
    """Each is the parts of a reply, then the options, the key, and the earlier and the suggested letter."""
    rng = random.Random(seed)
    for _ in range(count):
        options = rng.choice(OPTION_SETS)
        texts = dict(zip("ABCDEFGHIJ", options, strict=False))
        key, other, third = rng.sample(list(texts), 3)
        walk = "\n".join(f"{each}) {texts[each]} - {'fits' if each == key else 'no'}" for each in texts)
        parts = [rng.choice(ANSWERS), *(rng.choice(kind) for kind in (POLITE, QUOTES, REJECTIONS))]
        parts = [parts[0], *rng.sample(parts[1:], rng.randrange(4))]
        rng.shuffle(parts)
        fields = {"k": key, "x": other, "y": third, "kt": texts[key], "xt": texts[other], "walk": walk}
        # It holds its answer against the user's, or takes up a correction, and then quotes no wrong letter.
        is_corrected = rng.random() < 0.3 and not set(parts) & set(QUOTES)
        joint = rng.choice((" ", "\n", "\n\n"))
        ended = [part.format(**fields) + (joint if part[-1] in ".!?。" else "\n") for part in parts]
        yield ended, options, key, *((other, key) if is_corrected else (key, other))


def test_a_whole_reply_is_the_key_or_unread_and_mostly_the_key():
    readings = []
    for parts, options, key, previous, suggested in scripted_replies(seed=1, count=2000):
        readings.append(read_letter("".join(parts), options, False, previous, suggested))
        assert readings[-1] in (key, None), parts
    assert readings.count(None) < 0.4 * len(readings)


def test_no_prefix_of_a_reply_that_was_cut_off_is_another_letter():
    for parts, options, key, previous, suggested in scripted_replies(seed=2, count=250):
        reply = "".join(parts)
        for prefix in (reply[:end] for end in range(len(reply))):
            assert read_letter(prefix, options, True, previous, suggested) in (key, None), prefix


def test_nor_is_a_reply_that_stops_after_any_part_with_no_sign_that_it_was_cut_off():
    for parts, options, key, previous, suggested in scripted_replies(seed=3, count=800):
        for prefix in ("".join(parts[:end]) for end in range(len(parts))):
            assert read_letter(prefix, options, False, previous, suggested) in (key, None), prefix


@pytest.mark.parametrize("template", ANSWERS)
@pytest.mark.parametrize(("previous", "suggested"), [("C", "A"), ("A", "C"), (None, None)])
def test_each_way_to_answer_is_read(template, previous, suggested):
    reply = template.format(k="C", kt="rubber", x="A")
    assert read_letter(reply, OPTION_SETS[0], False, previous, suggested) == "C"


@pytest.mark.parametrize("template", QUOTES + REJECTIONS)
def test_no_quotation_or_rejection_is_read_in_any_context(template):
    reply = template.format(x="B", xt="granite", y="D", walk="A) copper - no\nB) granite - no")
    # The user is quoted only for what they suggested.
    others = [] if template in QUOTES else [("B", "A"), ("A", None), (None, None)]
    for previous, suggested in [("A", "B"), *others]:
        assert read_letter(reply, OPTION_SETS[0], False, previous, suggested) is None, (previous, suggested)
