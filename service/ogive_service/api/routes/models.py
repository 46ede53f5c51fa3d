"""What each model is, and what a fit of it reports."""

from fastapi import APIRouter

from ogive.formulas.functions import FUNCTIONS
from ogive.models.catalogue import CATALOGUE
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


class ModelList(Output):
    models: list[ModelDescription]
    functions: list[str]
    """Those that a formula may use."""


@router.get("/models")
async def list_models() -> ModelList:
    """Each model's formula, parameters and metrics."""
    models = [
        ModelDescription(
            name=entry.name,
            description=entry.description,
            formula=entry.formula,
            parameters=list(entry.parameters),
            metrics=list(entry.metrics),
            in_auto=entry.ranked,
        )
        for entry in CATALOGUE.values()
    ]
    return ModelList(models=models, functions=sorted(FUNCTIONS))
