"""Run the plan in a folder, without writing the state or taking its lock."""

from __future__ import annotations

import json
import os
import pathlib
import re
import shutil
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from pydantic import ConfigDict, Field

from verifier.plugin import (
    Coverage,
    Finding,
    Finished,
    InputError,
    Observation,
    Problem,
    Sealer,
    Settings,
    check_pins,
    parse,
    private_folder,
    run_program,
)
from verifier_opentofu.configuration import MODULE_FILES, digests, seals
from verifier_opentofu.sides import observation_of

# These could add -refresh=false or -target unseen, or log the secrets to a file.
_UNSET = (
    "TF_CLI_ARGS",
    "TF_CLI_ARGS_plan",
    "TF_CLI_ARGS_show",
    "TF_CLI_ARGS_state",
    "TF_CLI_ARGS_state_pull",
    "TF_LOG_PATH",
)


class FolderTarget(Settings):
    model_config = ConfigDict(strict=False)  # `--target` gives a number as text.

    program: str | None = Field(default=None, min_length=1)
    workspace: str | None = Field(default=None, min_length=1)
    var_files: list[str] | str = Field(default=[])
    lineage: str | None = Field(default=None, min_length=1)
    timeout_seconds: float = Field(default=900, gt=0, le=86400)

    def variable_files(self, base: pathlib.Path) -> list[pathlib.Path]:
        files = [self.var_files] if isinstance(self.var_files, str) else self.var_files
        return [(base / each).absolute() for each in files]


def observe(folder: pathlib.Path, target: FolderTarget, base: pathlib.Path, sealer: Sealer) -> Observation:
    if not any(any(folder.glob(pattern)) for pattern in MODULE_FILES):
        next_step = "Name the folder of the root module, or pass a plan as --plan FILE."
        raise InputError(Problem("this is not a folder with OpenTofu files", next_step, str(folder)))
    program = target.program or next(filter(shutil.which, ("tofu", "terraform")), "tofu")
    program = str((base / program).absolute()) if os.sep in program else program
    env: dict[str, str | None] = {**dict.fromkeys(_UNSET), "TF_IN_AUTOMATION": "1", "CHECKPOINT_DISABLE": "1"}
    if target.workspace:
        env["TF_WORKSPACE"] = target.workspace

    def run(*arguments: str) -> Finished:
        return run_program([program, *arguments], cwd=folder, timeout=target.timeout_seconds, env=env)

    def read(command: Sequence[str], *files: str) -> Finished:
        # OpenTofu needs variables to find or decrypt the state. Terraform refuses them here.
        done = run(*command, *variables, *files)
        return run(*command, *files) if done.code and variables else done

    started, configuration = datetime.now(UTC), digests(folder, target.variable_files(base))
    sealed = seals(folder, target.variable_files(base), sealer)
    variables = [f"-var-file={each}" for each in target.variable_files(base)]
    with private_folder() as private:
        file = os.path.join(private, "plan")
        planning = run("plan", "-input=false", "-lock=false", "-refresh=true", f"-out={file}", *variables)
        shown = read(["show", "-json"], file) if os.path.exists(file) else None
    documents = parse(_json_in(shown), str(folder)) if shown and not shown.code else []
    observation = observation_of(documents[0], sealer, folder=folder) if documents else Observation([], Coverage())
    observation.details |= {"configuration": configuration, "seals": sealed}
    if planning.code or not documents:
        observation.details["errored"] = True
    if lineage := _lineage(read(["state", "pull"])):
        pinned = "yes" if target.lineage == lineage else "no"
        observation.target = {"lineage": lineage, "proof": "state lineage", "pinned": pinned}
    observation.source, observation.started, observation.ended = "live", started, datetime.now(UTC)
    return observation


def _json_in(finished: Finished) -> bytes:
    """The JSON in the output, without any warnings about the CLI configuration that come before it."""
    start = re.search(rb"^\{", finished.out, re.MULTILINE)
    return finished.out[start.start() :] if start else b""


def _lineage(state: Finished) -> str | None:
    with suppress(ValueError):
        lineage = json.loads(_json_in(state)).get("lineage")
        return lineage if isinstance(lineage, str) and not state.code else None
    return None


def check_lineage(declared: Mapping[str, Any], observed: Mapping[str, str]) -> list[Finding]:
    pins = [] if declared.get("lineage") is None else ["lineage"]
    return check_pins(declared, observed, pins, "Let verifier run the plan in the folder.")
