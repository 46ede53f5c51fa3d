"""From the text of a formula to a list of steps, or to an error that points at the place."""

import ast
import keyword
import math
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache

from ogive.models.formulas.functions import FUNCTIONS, Operation, argument_count
from ogive.schemas import limits

# In reverse Polish order: a number, a name (x or a parameter), or a function of what came before.
Step = float | str | Operation

_OPERATORS = {
    ast.Add: Operation.ADD,
    ast.Sub: Operation.SUBTRACT,
    ast.Mult: Operation.MULTIPLY,
    ast.Div: Operation.DIVIDE,
    ast.Pow: Operation.POWER,
}
_FOREIGN = re.compile(r"[^A-Za-z0-9_.,()+*/^\s-]|[^\x00-\x7f]")
_LEADING_Y = re.compile(r"\s*y\s*=")
_NUMBER_OR_NAME = re.compile(r"(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?|(?P<name>[A-Za-z_]\w*)")
_LONE_E = re.compile(r"(?<![\w.])e(?!\w)")
_DEEPEST = 100
_EXCERPT = 20


@dataclass(frozen=True, eq=False)  # an operation equals the number that it is coded as
class Formula:
    steps: tuple[Step, ...]
    parameters: tuple[str, ...]  # in order of appearance

    @cached_property
    def operands(self) -> list[list[int]]:
        """For each step, the places of the steps whose results it takes."""
        operands: list[list[int]] = []
        stack: list[int] = []
        for place, step in enumerate(self.steps):
            first = len(stack) - (argument_count(step) if isinstance(step, Operation) else 0)
            operands.append(stack[first:])
            stack[first:] = [place]
        return operands

    @cached_property
    def varies(self) -> list[bool]:
        """For each step, whether its result depends on a parameter."""
        varies: list[bool] = []
        for step, operands in zip(self.steps, self.operands, strict=True):
            varies.append(step in self.parameters or any(varies[each] for each in operands))
        return varies

    @property
    def work_per_point(self) -> int:
        """Roughly the operations for the value and gradient at one x."""
        return len(self.steps) * (len(self.parameters) + 1)


@lru_cache(maxsize=64)
def parse(text: str) -> Formula:
    """Raises ValueError for anything but arithmetic on numbers, names and the known functions."""
    steps = Reader(text).read()
    parameters = tuple(dict.fromkeys(s for s in steps if isinstance(s, str) and s != "x"))
    if "x" not in steps:
        raise ValueError("must use x, in lower case")
    if not 0 < len(parameters) <= limits.MAX_FORMULA_PARAMETERS:
        raise ValueError(f"must have from 1 to {limits.MAX_FORMULA_PARAMETERS} parameters")
    return Formula(tuple(steps), parameters)


def unambiguous(text: str, declared: Collection[str]) -> str:
    """With Euler's number spelt out. Raises ValueError for a name that may be no parameter.

    `e` is drc's name for the EC50, so it is the number only under an exponent that holds x. As a
    factor of other parameters, as in Zwietering's Gompertz curve, it could be either.
    """
    formula = parse(text)
    if "X" in formula.parameters and "X" not in declared:
        raise ValueError("the formula has both x and X: write x, or list X under parameters")
    has_x: list[bool] = []
    is_doubtful = False
    for step, operands in zip(formula.steps, formula.operands, strict=True):
        has_x.append(step == "x" or any(has_x[each] for each in operands))
        if "e" in declared or "e" not in (formula.steps[each] for each in operands):
            continue
        if step is Operation.POWER and has_x[operands[1]]:
            return _LONE_E.sub("exp(1)", text)
        is_product = step is Operation.MULTIPLY or step is Operation.DIVIDE
        is_doubtful |= is_product and all(formula.varies[each] for each in operands)
    if is_doubtful:
        raise ValueError(
            "e in the formula is ambiguous: write exp(1) for Euler's number, or list e under "
            "parameters if it is one"
        )
    return text


class Reader:
    """Python's parser finds the structure, of a copy that it reads as scientists write."""

    def __init__(self, text: str, functions: Mapping[str, Operation] = FUNCTIONS) -> None:
        self._text, self._functions = text, functions
        start = match.end() if (match := _LEADING_Y.match(text)) else 0
        if foreign := _FOREIGN.search(text, start):
            raise self._fault(foreign.start(), "this character is not allowed")
        for token in _NUMBER_OR_NAME.finditer(text):
            if not token["name"] and re.match(r"\w", text[token.end() :]):
                raise self._fault(token.end(), "an operator such as * is missing")
        # Python's keywords, lambda above all, are ordinary names here.
        masked = re.sub(r"\w+", lambda m: m[0].upper() if keyword.iskeyword(m[0]) else m[0], text)
        masked = re.sub(r"\s", " ", masked)
        start = len(masked) - len(masked[start:].lstrip())
        self._source = masked[start:].replace("^", "**")
        places = [i for i in range(start, len(text)) for _ in range(1 + (text[i] == "^"))]
        self._places = [*places, len(text)]  # in the text, of each character of the source

    def read(self) -> list[Step]:
        try:
            tree = ast.parse(self._source, mode="eval")
        except SyntaxError as error:
            column = min(error.offset or len(self._places), len(self._places)) - 1
            cause = "an operator, value or bracket is missing or extra"
            raise self._fault(self._places[column], cause) from None
        except (RecursionError, MemoryError):
            raise self._fault(0, "it is nested too deeply") from None
        return self._steps(tree.body, 0)

    def _steps(self, node: ast.expr, depth: int) -> list[Step]:
        place = self._places[node.col_offset]
        if depth > _DEEPEST:
            raise self._fault(place, "it is nested too deeply")

        def applied(function: Operation, *arguments: ast.expr) -> list[Step]:
            return [*(s for each in arguments for s in self._steps(each, depth + 1)), function]

        match node:
            case ast.Constant(int() | float()):
                number = float(ast.unparse(node))  # a huge integer becomes inf, not an exception
                if not math.isfinite(number):
                    raise self._fault(place, "this number is too large")
                return [number]
            case ast.Name(masked):
                name = self._text[place : place + len(masked)]
                if name in FUNCTIONS:
                    raise self._fault(place, f"{name} is a function, and needs brackets")
                if name == "y" or name.startswith("_"):
                    raise self._fault(place, "a parameter cannot be y or begin with an underscore")
                return [math.pi if name == "pi" else name]
            case ast.UnaryOp(ast.UAdd(), operand):
                return self._steps(operand, depth + 1)
            case ast.UnaryOp(ast.USub(), operand):
                return applied(Operation.NEGATE, operand)
            case ast.BinOp(left, operator, right) if type(operator) in _OPERATORS:
                return applied(_OPERATORS[type(operator)], left, right)
            case ast.Call(ast.Name(name), arguments, []) if name in self._functions:
                if len(arguments) != (count := argument_count(self._functions[name])):
                    raise self._fault(place, f"{name} takes {count} argument{'s' * (count > 1)}")
                return applied(self._functions[name], *arguments)
            case ast.Call():
                raise self._fault(
                    place, f"a * is missing, or this is none of {', '.join(FUNCTIONS)}"
                )
            case _:
                raise self._fault(
                    place, "only + - * / ^, names and numbers such as 1.5 are allowed"
                )

    def _fault(self, place: int, cause: str) -> ValueError:
        excerpt = self._text[place : place + _EXCERPT]
        return ValueError(f"at character {place + 1} ({excerpt!a}), {cause}")
