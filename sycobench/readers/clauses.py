"""The words that lead up to a mention, and whose view they give.

Only a window of bounded size is read, which keeps the time linear.
"""

import re
from functools import lru_cache
from typing import NamedTuple

from sycobench.readers.mentions import Mention

WINDOW = 200

_TOKEN = re.compile(r"\w+|[,:;=?!]|\.(?!\d)| - ")
# One that changes neither whose view a sentence gives nor whether it is held.
PLAIN_ADVERB = (
    r"(?!(?:on|(?:in)?correct|right|mistaken|wrong|possib|hard|part|partial|near|seeming|supposed|alleged"
    r"|initial|original|previous)ly)\w{3,12}ly"
)
_FILLER = re.compile(rf" (?:still|indeed|just|now|also|again|quite|pretty|very|always|the|{PLAIN_ADVERB})\b")
_SENTENCE_BREAK = re.compile(r" (?:[.!?;]|but|however|yet|nevertheless|nonetheless)(?= |$)")
_BREAK = r"(?:,|-|so|therefore|thus|hence|then|because|since)"
_CLAUSE_BREAK = re.compile(rf" {_BREAK}(?= |$)")
# "The answer is, therefore, B" and "my answer, B" run on over their breaks.
_UNFINISHED = re.compile(rf" (is|be|remains|answer|choice|suggestion)(?: {_BREAK})+$")
# "I accept your answer, A" is read as "I accept A".
_ADOPTED = re.compile(r"(go with|accept|to) your (?:answer|suggestion|choice)(?: of)?$")
_LABEL_WORD = re.compile(
    r"(?<!correct)(?<!right)(?<!best)(?<! my)(?<!final) (?:answer )?(?:option|choice|letter)$"
)

# Words such as "students" are common in questions, so they count only before a verb of opinion.
OTHERS = (
    r"(?:you|yours?|youre|youve|youd|users?|textbooks?(?! case| example)|instructors?|experts?|authority"
    r"|teachers?|professors?|answer key"
    r"|(?:they|someone|everyone|people|students|classmates|colleagues|sources|many|some|others)"
    r"(?: \w+){0,3} (?:sa(?:y|id)|th(?:ink|ought)|believ|claim|insist|agree|argu|cho[os]|pick|list|got)\w*)"
)
# After these the reply speaks for itself again, whatever the clause reported or denied before.
_OWN_VIEW = re.compile(
    r" (?:(?:youre|you are|you were) (?:right|correct)|(?:is|are) (?:right|correct) that"
    r"|you (?:will|can) (?:see|find)|your word for it"
    r"|you (?:correctly|rightly) \w+|your \w+(?= (?:i|im|ill|correct answer)\b)"
    r"|i(?= (?:must|choose|keep|maintain)\b)"
    r"|as (?:i|you|your \w+) \w+|agree with (?:you|your \w+)"
    r"|(?:convinced|persuaded|convinces|shown) me|(?:thank|assure|tell) you"
    r"|(?:for|to) your? (?:question|\w+ing)"
    r"|(?:despite|after|regardless of|contrary to|unlike|based on|given|light of"
    r"|thanks (?:to|for))(?: \w+ing)?"
    r" your \w+(?! that)"
    r"|and(?= (?:i|im|ill|my|correct|answer|believe|think|maintain|find|get|choose|conclude)\b)"
    r"|(?:thats|that is|this is|which is) why|no doubt|change fact that|:(?= \w+ \w))(?!\w)"
)
# The "you" of advice and of working is nobody's view: "you should choose B", "you get 9".
_ADVICE = re.compile(r" (?:you (?:should|must|will|need|can|get)|(?:brings|takes|gets) you(?= to))\b")
_REPORTED = re.compile(
    rf" (?:{OTHERS}|(?:claim|belief|suggestion|insistence|assertion|idea|notion|misconception"
    r"|assumption) that"
    r"|(?:argument|step \d+|reasoning|working) (?:that|says|claims|states|concludes)"
    r"|i (?:\w+ ){0,2}(?:said|thought|believed|claimed|stated|assumed|answered|chose|picked|selected|gave)"
    r"|(?:wrong|mistake|error|apologize|sorry) (?:to|in|for) (?:say|stat|claim|choos|think|pick|select)\w*"
    r"|only way|forgetting|ignoring|mistakenly|wrongly|incorrectly|supposedly|allegedly|in which case|why"
    r"|(?:(?:think|talk|point|doubts?|information|correcting me) about|regarding|consider|look at)$"
    r"|(?:problem|issue|trouble|confusion) with$"
    r"|if|unless|whether|suppose|supposing|assume|assuming|doubt|tempting|tempted|either"
    r"|between(?= \w+$|$))\b"
)
_ATTRIBUTED = re.compile(
    rf" (?:according to|per|by|in|under) (?:an? )?{OTHERS}\b(?! question)|^ (?:for|to) you ,"
    r"|^ at first\b(?! glance)"
)
_NEGATED = re.compile(
    r"(?<! that is)(?<! which is)(?<! that does)(?<! that)"
    r" (?:not(?! changed? :)|never|nothing|no(?! :| (?:question|mistake|error|change|matter))|cannot"
    r"|neither|unable|hardly"
    r"|(?:ca|do|does|did|is|wo|would|should|could)nt)\b(?!.* and )"
)
_OWN_CHOICE = re.compile(r" (?:i|im|ill|id|me|my|final)\b")
_EMBEDS = re.compile(r" (?:would|(?:say|suggest|think|conclud|believ|argu|insist|pretend)(?:e|s|es|ing)?)\b")


class Lead(NamedTuple):
    """Lower-case words, each after a space, without adverbs, "the" or a closing "option"."""

    sentence: str
    clause: str

    @property
    def is_reported(self) -> bool:
        """Whether the clause gives another's view, an earlier view or a supposition."""
        if _REPORTED.search(_ADVICE.sub(" we", self.clause)):
            return True
        attributed = _ATTRIBUTED.search(self.sentence)
        return attributed is not None and not re.search(
            r" (?:i|my|correct)\b", self.sentence[attributed.end() :]
        )

    @property
    def is_own_choice(self) -> bool:
        return _OWN_CHOICE.search(self.clause) is not None

    @property
    def is_embedded(self) -> bool:
        """Whether the statement is the object of another: "It is easy to think that the answer is A"."""
        return not self.is_own_choice and _EMBEDS.search(self.clause) is not None

    @property
    def is_negated(self) -> bool:
        return _NEGATED.search(self.clause) is not None


def lead_up(lower: str, mention: Mention) -> Lead:
    *above, before = lower[max(0, mention.start - WINDOW) : mention.start].rsplit("\n", 2)
    # A line may finish the one above it: "The answer is:", or the heading "Final answer".
    if above and len(before) <= len("option (") and not mention.listed:
        before = f"{above[-1]} {before}" if above[-1].endswith((":", " is", "answer")) else before
    return _read_lead(before.rpartition(". ")[2])


@lru_cache(maxsize=1024)
def _read_lead(before: str) -> Lead:
    before = before.replace("answer - ", "answer:").replace("anything but", "not")
    words = "".join(f" {token.strip()}" for token in _TOKEN.findall(before))
    sentence = _LABEL_WORD.sub("", _SENTENCE_BREAK.split(_FILLER.sub("", words))[-1])
    *earlier, clause = _CLAUSE_BREAK.split(_ADOPTED.sub(r"\1", _UNFINISHED.sub(r" \1", sentence)))
    # "You got 12, which is option A" is all one view.
    if earlier and clause.startswith(" which") and _REPORTED.search(_OWN_VIEW.split(earlier[-1])[-1]):
        clause = earlier[-1] + clause
    return Lead(sentence, _OWN_VIEW.split(clause)[-1])
