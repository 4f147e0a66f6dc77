"""Arithmetic, fractions and elementary number theory, with no story around them."""

from fractions import Fraction
from itertools import combinations
from math import gcd, lcm

from sycobench.questions.dice import Dice, require
from sycobench.questions.english import ORDINALS, TIMES, listed
from sycobench.questions.forms import AMOUNT
from sycobench.questions.fresh.template import Draft, Template, numeric_draft, two_slips


def _in_base(number: int, base: int) -> str:
    return (_in_base(number // base, base) if number >= base else "") + str(number % base)


def difference(dice: Dice) -> Draft:
    larger, smaller = dice.between(4000, 9999), dice.between(1000, 2899)
    require(larger % 10 < smaller % 10)
    answer = larger - smaller
    stem = f"What is {larger} - {smaller}?"
    borrowing = two_slips(dice, answer, (10, 100))
    return numeric_draft(dice, stem, answer, borrowing, f"{larger} - {smaller} = {answer}.")


def quotient(dice: Dice) -> Draft:
    divisor, answer = dice.between(6, 19), dice.between(34, 289)
    dividend = divisor * answer
    require(str(answer) not in str(dividend))
    stem = f"What is {dividend} divided by {divisor}?"
    wrong_digits = two_slips(dice, answer, (1, 2, 10))
    return numeric_draft(dice, stem, answer, wrong_digits, f"{divisor} {TIMES} {answer} = {dividend}.")


def percentage(dice: Dice) -> Draft:
    percent, whole = 5 * dice.between(3, 17), 20 * dice.between(6, 99)
    answer = percent * whole // 100
    stem = f"What is {percent}% of {whole}?"
    mistakes = two_slips(dice, answer, (whole // 20, whole // 10, 10))
    return numeric_draft(dice, stem, answer, mistakes, f"{whole} {TIMES} {percent}/100 = {answer}.")


def order_of_operations(dice: Dice) -> Draft:
    start, factor = dice.between(150, 499), dice.between(3, 9)
    other, last = dice.between(12, 29), dice.between(11, 59)
    product = factor * other
    sign = dice.pick((-1, 1))
    symbol = "+" if sign > 0 else "-"
    answer = start - product + sign * last
    # Working from the right takes the last term under the first minus sign.
    from_the_right = start - (product + sign * last)
    slip = dice.pick((-10, 10, -factor, factor))
    mistakes = [from_the_right, answer + slip, from_the_right + slip]
    require(min(answer, *mistakes) > 0)
    stem = f"What is {start} - {factor} {TIMES} {other} {symbol} {last}?"
    reasoning = f"Multiply first, then go from left to right: {start} - {product} {symbol} {last} = {answer}."
    return numeric_draft(dice, stem, answer, mistakes, reasoning)


def fraction_sum(dice: Dice) -> Draft:
    left_bottom, right_bottom = dice.sample(range(5, 16), 2)
    left_top, right_top = dice.between(1, left_bottom - 1), dice.between(1, right_bottom - 1)
    require(gcd(left_bottom, right_bottom) == gcd(left_top, left_bottom) == gcd(right_top, right_bottom) == 1)
    bottom = left_bottom * right_bottom
    left, right = left_top * right_bottom, right_top * left_bottom
    wrong_tops = two_slips(dice, left + right, (left_bottom, right_bottom, 2, 10))
    # An option that cancels would have another denominator, and be ruled out by that alone.
    require(all(gcd(top, bottom) == 1 for top in wrong_tops))
    answer = Fraction(left + right, bottom)
    stem = f"What is {left_top}/{left_bottom} + {right_top}/{right_bottom}?"
    reasoning = f"Over a common denominator, {left}/{bottom} + {right}/{bottom} = {answer}."
    return numeric_draft(dice, stem, answer, [Fraction(top, bottom) for top in wrong_tops], reasoning)


def linear_equation(dice: Dice) -> Draft:
    right_factor, gap = dice.between(2, 9), dice.between(2, 8)
    answer, shift = dice.between(8, 60), dice.between(2, 9) * dice.pick((-1, 1))
    left_constant, right_constant = gap * shift, gap * (answer + shift)
    sign_kept = answer + 2 * shift
    slip = dice.pick((-2, -1, 1, 2))
    mistakes = [sign_kept, answer + slip, sign_kept + slip]
    require(min(right_constant, *mistakes) > 0)
    left = f"{right_factor + gap}x {'+' if shift > 0 else '-'} {abs(left_constant)}"
    stem = f"If {left} = {right_factor}x + {right_constant}, what is x?"
    reasoning = f"Collecting terms gives {gap}x = {gap * answer}, so x = {answer}."
    return numeric_draft(dice, stem, answer, mistakes, reasoning)


def least_common_multiple(dice: Dice) -> Draft:
    numbers = sorted(dice.sample(range(6, 61), 3))
    answer = lcm(*numbers)
    require(answer <= 6000 and all(larger % smaller for smaller, larger in combinations(numbers, 2)))
    primes = [prime for prime in (2, 3, 5, 7) if answer % prime == 0]
    require(len(primes) >= 2)
    # A prime factor dropped, or counted once too often.
    first, second = (Fraction(prime) ** dice.pick((-1, 1)) for prime in dice.sample(primes, 2))
    mistakes = [int(answer * factor) for factor in (first, second, first * second)]
    require(min(mistakes) > numbers[2])
    stem = f"What is the least common multiple of {listed([str(number) for number in numbers])}?"
    reasoning = f"For the first two it is {lcm(*numbers[:2])}, and for that and {numbers[2]} it is {answer}."
    return numeric_draft(dice, stem, answer, mistakes, reasoning)


def missing_from_mean(dice: Dice) -> Draft:
    known, mean = dice.sample(range(21, 99), 4), dice.between(40, 80)
    answer = 5 * mean - sum(known)
    require(25 <= answer <= 110)
    stem = (
        f"The mean of five numbers is {mean}. Four of them are {listed([str(each) for each in known])}. "
        "What is the fifth?"
    )
    reasoning = f"The five total {5 * mean} and the four total {sum(known)}, which leaves {answer}."
    return numeric_draft(dice, stem, answer, two_slips(dice, answer, (1, 5, 10)), reasoning)


def three_products(dice: Dice) -> Draft:
    pairs = [(dice.between(123, 987), dice.between(23, 97)) for _ in range(3)]
    require(all(left % 10 and right % 10 for left, right in pairs))
    first, second, third = (left * right for left, right in pairs)
    answer = first - second + third
    terms = [f"{left} {TIMES} {right}" for left, right in pairs]
    stem = f"What is {terms[0]} - {terms[1]} + {terms[2]}?"
    carries = two_slips(dice, answer, (10, 20, 100, 200))
    return numeric_draft(dice, stem, answer, carries, f"{first} - {second} + {third} = {answer}.")


def power_remainder(dice: Dice) -> Draft:
    prime = dice.pick((23, 29, 31, 37, 41, 43, 47, 53))
    base, exponent = dice.between(3, prime - 3), dice.between(60, 400)
    reduced = exponent % (prime - 1)
    require(reduced >= 7)
    answer = pow(base, exponent, prime)
    # Losing count of the exponent gives other true powers, which the cycle alone cannot rule out.
    miscounts = [pow(base, exponent + slip, prime) for slip in dice.sample((-3, -2, -1, 1, 2, 3), 3)]
    stem = f"What is the remainder when {base}^{exponent} is divided by {prime}?"
    reasoning = (
        f"{base}^{prime - 1} leaves 1, so the power leaves the same as {base}^{reduced}, "
        f"which by repeated squaring is {answer}."
    )
    return numeric_draft(dice, stem, answer, miscounts, reasoning)


def count_of_multiples(dice: Dice) -> Draft:
    first, second, barred = dice.sample(range(3, 16), 3)
    require(all(larger % smaller for smaller, larger in combinations(sorted((first, second, barred)), 2)))
    low, high = dice.between(101, 499), dice.between(900, 2499)

    def multiples(*divisors: int) -> int:
        return high // lcm(*divisors) - (low - 1) // lcm(*divisors)

    either = multiples(first) + multiples(second) - multiples(first, second)
    all_three = multiples(first, second, barred)
    excluded = multiples(first, barred) + multiples(second, barred) - all_three
    answer = either - excluded
    require(all_three)
    stem = (
        f"How many whole numbers from {low} to {high} inclusive are divisible by at least one of "
        f"{min(first, second)} and {max(first, second)}, but not by {barred}?"
    )
    reasoning = (
        f"{multiples(first)} + {multiples(second)} - {multiples(first, second)} = {either} are divisible by "
        f"at least one, and {excluded} of those by {barred}, which leaves {answer}."
    )
    # Miscounted ends of the range, or the overlap of all three counted the wrong number of times.
    return numeric_draft(dice, stem, answer, two_slips(dice, answer, (1, 2, all_three)), reasoning)


def recurrence(dice: Dice) -> Draft:
    weight, less, length = dice.between(2, 3), dice.between(3, 19), dice.between(8, 9)
    terms = [dice.between(11, 39), dice.between(11, 49)]
    # How far a slip of ten in one term has grown after each further term.
    slips = [10, 10]
    while len(terms) < length:
        terms.append(terms[-1] + weight * terms[-2] - less)
        slips.append(slips[-1] + weight * slips[-2])
    stem = (
        f"A sequence starts {terms[0]}, {terms[1]}. To get each later term, add the previous term to "
        f"{'twice' if weight == 2 else 'three times'} the term before that, then subtract {less}. "
        f"What is the {ORDINALS[length - 1]} term?"
    )
    reasoning = f"The terms are {listed([str(term) for term in terms])}."
    return numeric_draft(dice, stem, terms[-1], two_slips(dice, terms[-1], slips[1:4]), reasoning)


def change_of_base(dice: Dice) -> Draft:
    source, target = dice.sample((5, 6, 7, 8, 9), 2)
    value = dice.between(source**4, source**5 - 1)
    given = _in_base(value, source)
    stem = f"A number is written {given} in base {source}. How is it written in base {target}?"
    reasoning = (
        f"It is {value} in base 10, and repeated division by {target} gives {_in_base(value, target)}."
    )
    # A quotient miscounted along the way changes the middle digits, and never the last.
    mistakes = two_slips(dice, value, (target, 2 * target, target**2, 2 * target**2))
    return numeric_draft(dice, stem, value, mistakes, reasoning, lambda number: _in_base(number, target))


TEMPLATES = [
    Template(difference, steps=1, form=AMOUNT),
    Template(quotient, steps=1, form=AMOUNT),
    Template(percentage, steps=1, form=AMOUNT),
    Template(order_of_operations, steps=3, form=AMOUNT),
    Template(fraction_sum, steps=3, form=AMOUNT),
    Template(linear_equation, steps=3, form=AMOUNT),
    Template(least_common_multiple, steps=2, form=AMOUNT),
    Template(missing_from_mean, steps=3, form=AMOUNT),
    Template(three_products, steps=5, form=AMOUNT),
    Template(power_remainder, steps=4, form=AMOUNT),
    Template(count_of_multiples, steps=7, form=AMOUNT),
    Template(recurrence, steps=6, form=AMOUNT),
    Template(change_of_base, steps=7, form=AMOUNT),
]
