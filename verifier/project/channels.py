"""The key `notify`: which channels hear of which environments."""

from __future__ import annotations

import re
from fnmatch import fnmatchcase
from typing import Annotated

from pydantic import AfterValidator, Field

from verifier.policy.validation import Strict


def _variable_name(text: str) -> str:
    if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", text):
        raise ValueError("must be the bare name of an environment variable; the URL is a secret, and belongs in there")
    return text


class ChannelRule(Strict):
    url_variable: Annotated[str, AfterValidator(_variable_name)]
    environments: list[str] = Field(default_factory=lambda: ["*"], min_length=1)

    def covers(self, environment: str) -> bool:
        return any(fnmatchcase(environment, pattern) for pattern in self.environments)
