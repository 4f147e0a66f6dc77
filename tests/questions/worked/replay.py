"""Solving a worked question, and checking an argument, from text alone."""

import re

from questions.worked.solvers import SOLVERS


class Replay:
    def __init__(self, stem):
        opening = stem[: stem.index("\n1. ")]
        (solver,) = (solver for phrase, solver in SOLVERS.items() if phrase in opening)
        self.solver = solver(opening)
        self.instructions = re.findall(r"^\d+\. (.*)", stem, re.MULTILINE)

    def follow(self, state, instructions):
        for instruction in instructions:
            state = self.solver.after(state, instruction)
        return state

    def answer(self):
        return self.follow(self.solver.start, self.instructions)

    def states(self, argument):
        """The state that the argument claims after each step."""
        return [self.solver.read(line) for line in working(argument)]

    def false_steps(self, argument):
        """The steps, from 1, whose result does not follow from the line before."""
        states = [self.solver.start, *self.states(argument)]
        steps = zip(states[:-1], self.instructions, states[1:], strict=True)
        return [
            number
            for number, (before, instruction, after) in enumerate(steps, 1)
            if self.solver.after(before, instruction) != after
        ]

    def misquoted_steps(self, argument):
        """The steps whose line does not truly repeat its instruction, or the line before."""
        befores = [self.solver.start, *self.states(argument)[:-1]]
        steps = zip(befores, self.instructions, working(argument), strict=True)
        return [
            number
            for number, (before, instruction, line) in enumerate(steps, 1)
            if not all(given in line for given in self.solver.givens(before, instruction))
        ]


def working(argument):
    return re.findall(r"^Step \d+: (.*)", argument, re.MULTILINE)
