"""How input is refused once it is past the schemas."""

from collections.abc import Iterable


class InputError(ValueError):
    """`field` is the field of the request or form that settles the matter."""

    def __init__(self, field: str, message: str, choices: Iterable[str] = ()) -> None:
        self.field = field
        self.message = message
        self.choices = list(choices)
        super().__init__(field, message, self.choices)

    def __str__(self) -> str:
        return self.message
