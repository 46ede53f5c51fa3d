"""An experiment with what is asked of it, from a request or from files."""

from typing import Any, NamedTuple, Self

from ogive.assays import ASSAYS
from ogive.assays.general import GENERAL
from ogive.experiment.conditions import Condition
from ogive.experiment.experiment import Experiment
from ogive.experiment.wells import Wells
from ogive.operations import Operation
from ogive.pipeline import Prepared
from ogive.readers import Upload
from ogive.schemas import limits
from ogive.schemas.errors import InputError
from ogive.schemas.jobs import Description, Provenance
from ogive.schemas.requests import Order, Request
from ogive.units import units_of
from ogive.version import __version__, libraries


class Submission(NamedTuple):
    operation: Operation
    experiment: Experiment
    order: Order[Any]

    @classmethod
    def of_request(
        cls, operation: Operation, request: Request[Any], sha256: str, wells: Wells | None = None
    ) -> Self:
        """`wells` stand for the series of a request that was read in parts."""
        wells = wells or Wells.from_request(request)
        references = Wells.from_references(getattr(request, "references", ()))
        experiment = Experiment(wells, sha256=sha256, references=references)
        # Not the request itself, whose lists take four times the memory of the arrays.
        order: Order[Any] = Order.model_construct(
            **{name: getattr(request, name) for name in Order.model_fields}
        )
        return cls(operation, experiment, order)._within_limits()

    @classmethod
    def of_upload(cls, operation: Operation, upload: Upload, fields: dict[str, Any]) -> Self:
        """`fields` are those of an `Order`, and are checked here."""
        order = operation.order.model_validate({"options": {}, **fields})
        if upload.references and not operation.survey:
            raise InputError("references", "Only a forecast takes these")
        assay = ASSAYS.get(order.options.assay, GENERAL)
        return cls(
            operation, upload.experiment(operation.x_mode, assay.recognise), order
        )._within_limits()

    def _within_limits(self) -> Self:
        wells = self.experiment.wells
        self.order.options.check_size(wells.lengths)
        contents = [well for well in wells.contents or () if well]
        if len(contents) > limits.MAX_GROUPS < len(set(map(Condition.of, contents))):
            raise InputError("series", f"Form over {limits.MAX_GROUPS:,} groups; split the request")
        return self

    def description(self, prepared: Prepared) -> Description:
        experiment = self.experiment
        provenance = Provenance(
            version=__version__,
            libraries=libraries(),
            options=self.order.options.model_dump(mode="json"),
            input_sha256=experiment.sha256,
            source=experiment.source,
        )
        return Description(
            operation=self.operation.name,
            metadata=self.order.metadata,
            warnings=prepared.warnings,
            provenance=provenance,
            assay=prepared.choice,
            units=units_of(experiment, prepared.plan),
            map_columns=list(experiment.map_columns),
        )
