"""The base of the models that validate a domain's part of `verifier.yaml`."""

from pydantic import BaseModel, ConfigDict
from pydantic.alias_generators import to_camel


class Settings(BaseModel):
    """Keys are written in camel case. An unknown key or a value of another type is an error."""

    model_config = ConfigDict(extra="forbid", strict=True, alias_generator=to_camel, defer_build=True)
