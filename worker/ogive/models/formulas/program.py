"""From a formula to the instructions for its value and, by the chain rule, its exact gradient."""

from collections.abc import Iterable, Mapping
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from ogive.models.formulas.evaluation import DERIVATIVE, NUMBER, PARAMETER, VALUE, X, evaluate
from ogive.models.formulas.functions import DERIVATIVES, FUNCTIONS, Operation, argument_count
from ogive.models.formulas.syntax import Formula, Reader, Step
from ogive.numerics.solver.interface import Closure


class Instruction(NamedTuple):
    operation: int
    a: float = 0  # the place of another, or else a number or a parameter's place
    b: int = 0


@lru_cache(maxsize=128)
def program_of(formula: Formula, *, gradient: bool = True) -> Closure:
    """Without the `gradient`, it fills only the last row."""
    program = _Program()
    names = {name: program.add(PARAMETER, j) for j, name in enumerate(formula.parameters)}
    results = program.follow(formula.steps, names | {"x": program.add(X)})
    program.add(VALUE, results[-1])
    for j, derivative in _gradient(program, formula, results).items() if gradient else ():
        program.add(DERIVATIVE, derivative, j)
    instructions, scalars = program.ordered()
    return Closure(evaluate, np.append(instructions, [len(names), scalars]).astype(float))


class _Program:
    """What is asked for twice is worked out once."""

    def __init__(self) -> None:
        self._instructions: list[Instruction] = []
        self._places: dict[Instruction, int] = {}

    def add(self, operation: int, a: float = 0, b: int = 0) -> int:
        """The place of its result."""
        if (instruction := Instruction(operation, a, b)) not in self._places:
            self._places[instruction] = len(self._instructions)
            self._instructions.append(instruction)
        return self._places[instruction]

    def apply(self, operation: Operation, *operands: int) -> int:
        """The chain rule is full of factors of 1, and of squares, which need no power."""
        a, b = operands[0], operands[-1]
        left, right = (self._number(each) for each in (a, b))
        if operation is Operation.SUBTRACT and left is not None and right is not None:
            return self.add(NUMBER, left - right)
        if operation in (Operation.MULTIPLY, Operation.POWER) and right == 1:
            return a
        if operation is Operation.MULTIPLY and left == 1:
            return b
        if operation is Operation.POWER and right == 2:
            return self.add(Operation.MULTIPLY, a, a)
        return self.add(operation, a, b)

    def _number(self, place: int) -> float | None:
        operation, number, _ = self._instructions[place]
        return number if operation == NUMBER else None

    def follow(self, steps: Iterable[Step], names: Mapping[str, int]) -> list[int]:
        """The place of each step's result."""
        results: list[int] = []
        stack: list[int] = []
        for step in steps:
            if isinstance(step, Operation):
                count = argument_count(step)
                stack[-count:] = [self.apply(step, *stack[-count:])]
            else:
                stack.append(names[step] if isinstance(step, str) else self.add(NUMBER, step))
            results.append(stack[-1])
        return results

    def ordered(self) -> tuple[list[Instruction], int]:
        """With those first that are the same at every x, and how many they are."""
        has_x: list[bool] = []
        for operation, a, b in self._instructions:
            is_row = operation not in (NUMBER, PARAMETER)
            has_x.append(has_x[int(a)] or has_x[b] if operation > 0 else is_row)
        order = sorted(range(len(has_x)), key=has_x.__getitem__)
        moved = {old: new for new, old in enumerate(order)}
        instructions = []
        for operation, a, b in map(self._instructions.__getitem__, order):
            a = a if operation in (NUMBER, PARAMETER) else moved[int(a)]
            instructions.append(Instruction(operation, a, moved[b] if operation > 0 else b))
        return instructions, has_x.count(False)


def _gradient(program: _Program, formula: Formula, results: list[int]) -> dict[int, int]:
    """The place of the derivative by each parameter. It is carried back from the last step."""
    gradient: dict[int, int] = {}
    pending = [(len(results) - 1, program.add(NUMBER, 1.0))]
    while pending:
        place, effect = pending.pop()  # of this step's result on the formula's
        step, operands = formula.steps[place], formula.operands[place]
        if isinstance(step, Operation):
            names = {"f": results[place], "a": results[operands[0]], "b": results[operands[-1]]}
            for operand, text in zip(operands, DERIVATIVES[step], strict=True):
                if formula.varies[operand]:
                    slope = program.follow(_derivative(text), names)[-1]
                    pending.append((operand, program.apply(Operation.MULTIPLY, effect, slope)))
        else:
            # 0 times infinity, as in a power of dose 0 or a saturated sigmoid: the limit is 0.
            j, term = formula.parameters.index(step), program.apply(Operation.FINITE, effect)
            gradient[j] = program.apply(Operation.ADD, gradient[j], term) if j in gradient else term
    return gradient


@cache
def _derivative(text: str) -> list[Step]:
    return Reader(text, FUNCTIONS | {"at_most": Operation.AT_MOST}).read()
