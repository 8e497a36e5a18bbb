"""The base of all records, and the one way that content is hashed."""

import hashlib
import json

from pydantic import BaseModel, ConfigDict


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


def digest(value: object, length: int = 12) -> str:
    """A hash of any JSON value that is the same in every process and release."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:length]
