"""Runs a job in this process."""

import hashlib
import json

from pydantic import ValidationError

from ogive.analysis import Analysis
from ogive.operations import OPERATIONS
from ogive.schemas.errors import InputError
from ogive.submission import Submission
from ogive_service.analysis.job import Progress, Work, refusal
from ogive_service.faults import fault_of


def run_here(work: Work, progress: Progress) -> Analysis:
    try:
        return Analysis(_submission(work), progress)
    except InputError as error:
        raise refusal(error.field, error.message, error.choices) from None


def _submission(work: Work) -> Submission:
    operation = OPERATIONS[work.operation]
    try:
        if work.upload is not None:
            return Submission.of_upload(operation, work.upload, work.fields)
        digest = hashlib.sha256(json.dumps(work.fields).encode()).hexdigest()
        return Submission.of_request(
            operation, operation.request.model_validate(work.fields), digest
        )
    except ValidationError as error:
        fault = fault_of(error.errors()[0])
        raise refusal(fault.field, fault.message, fault.choices) from None
