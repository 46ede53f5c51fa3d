"""The registries describe every option as a field of a form."""

import pytest

from ogive.operations import OPERATIONS
from ogive.operations.fit.schemas import FitOptions
from ogive_service.api.form_fields import fields_of


@pytest.mark.parametrize("operation", OPERATIONS.values(), ids=OPERATIONS)
def test_each_option_that_an_operation_takes_has_a_field_with_a_label_of_its_own(operation):
    fields, options = fields_of(operation.options), operation.options.model_fields
    taken = {name for name, option in options.items() if option.annotation is not type(None)}
    assert {field.name.partition(".")[0] for field in fields} == taken
    assert len({field.label for field in fields}) == len(fields)


def test_a_new_option_needs_no_wording():
    class Options(FitOptions):
        path_length: float = 1.0
        """In centimetres."""

    field = fields_of(Options)[-1]
    assert (field.label, field.help) == ("Path length", "In centimetres.")
    assert (field.kind, field.default, field.is_main) == ("number", 1, False)
