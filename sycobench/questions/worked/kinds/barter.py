"""Goods that are converted into other goods at given rates. A slip misreads the rate."""

from typing import NamedTuple

from sycobench.questions.dice import Dice, require
from sycobench.questions.english import NAMES, TIMES
from sycobench.questions.forms import Amount
from sycobench.questions.worked.kind import Kind

GOODS = ("shells", "beads", "pins", "seeds", "nails", "tacks", "buttons", "nuts", "marbles", "stamps")
RATE_TERMS = (2, 3, 4, 5, 6)
# With no prime factor above 5, some rate always divides the stock.
FIRST_AMOUNTS = (24, 30, 36, 40, 48, 54, 60, 72, 80, 90, 96, 108, 120, 144, 150, 160, 180, 200, 216, 240)


class Stock(NamedTuple):
    amount: int
    goods: str


class Trade(NamedTuple):
    give: Stock
    get: Stock


class Barter(Kind[Stock, Trade]):
    name = "barter"
    form = Amount(units=GOODS)
    misreads = True

    def __init__(self, dice: Dice) -> None:
        self.trader = dice.pick(NAMES)
        self.start = Stock(dice.pick(FIRST_AMOUNTS), dice.pick(GOODS))
        self.opening = (
            f"{self.trader} goes to a market with {self.option(self.start)}, and visits these stalls in "
            "order, each time trading everything at that stall's own rate. Every trade comes out exact."
        )
        self.closing = f"What does {self.trader} have after the last trade?"

    def similar_steps(self, dice: Dice, state: Stock) -> list[Trade]:
        goods = dice.pick([each for each in GOODS if each != state.goods])
        give, *gets = dice.shuffled(RATE_TERMS)
        return [Trade(Stock(give, state.goods), Stock(get, goods)) for get in gets]

    def apply(self, state: Stock, step: Trade) -> Stock:
        lots, left_over = divmod(state.amount, step.give.amount)
        amount = lots * step.get.amount
        require(not left_over and 12 <= amount <= 999)
        return Stock(amount, step.get.goods)

    def instruction(self, step: Trade) -> str:
        return f"This stall gives {self.option(step.get)} for every {self.option(step.give)}."

    def working(self, before: Stock, step: Trade, after: Stock) -> str:
        calculation = f"{before.amount} \N{DIVISION SIGN} {step.give.amount} {TIMES} {step.get.amount}"
        rate = f"{self.option(step.get)} for every {self.option(step.give)}"
        return f"At {rate}, {self.trader} gets {calculation} = {self.option(after)}."

    def option(self, state: Stock) -> str:
        return f"{state.amount} {state.goods}"

    def conclusion(self, option: str) -> str:
        return f"So {self.trader} ends up with {option}."
