"""What each model and assay is, and what it reports."""

from fastapi import APIRouter

from ogive.assays import ASSAYS
from ogive.models.catalogue import CATALOGUE
from ogive.models.formulas.functions import FUNCTIONS
from ogive.schemas.results import Output

router = APIRouter(prefix="/v1", tags=["operations"])


class ModelDescription(Output):
    name: str
    description: str
    formula: str
    parameters: list[str]
    """Empty where they depend on the request."""
    metrics: list[str]
    in_auto: bool
    """Whether the model `auto` ranks it."""


class AssayDescription(Output):
    name: str
    description: str
    metrics: list[str]


class ModelList(Output):
    models: list[ModelDescription]
    assays: list[AssayDescription]
    functions: list[str]
    """Those that a formula may use."""


@router.get("/models")
async def list_models() -> ModelList:
    """Each model's formula, parameters and metrics, and the assays."""
    models = [
        ModelDescription(
            name=family.name,
            description=family.description,
            formula=family.formula,
            parameters=list(family.parameters),
            metrics=list(family.metrics),
            in_auto=family.ranked,
        )
        for family in CATALOGUE.values()
    ]
    assays = [
        AssayDescription(
            name=assay.name, description=assay.description, metrics=list(assay.metrics)
        )
        for assay in ASSAYS.values()
    ]
    return ModelList(models=models, assays=assays, functions=sorted(FUNCTIONS))
