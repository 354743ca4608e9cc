"""A worker's process: names come in on standard input, and a line of JSON goes out for each."""

from __future__ import annotations

import gc
import json
import os
import signal
import sys
import threading
import time
from queue import SimpleQueue
from typing import TextIO

from verifier.fleet.job import Job
from verifier.fleet.verification import Verifier
from verifier.fleet.worker import GRACE_SECONDS
from verifier.model.digest import digest
from verifier.model.errors import InputError
from verifier.project.file import Project
from verifier.system import plugins


def serve(job: Job) -> None:
    questions, answers = os.fdopen(os.dup(0)), os.fdopen(os.dup(1), "w")
    # Standard input and output go to /dev/null, so that no plugin or program can disturb the messages.
    nothing = os.open(os.devnull, os.O_RDWR)
    os.dup2(nothing, 0)
    os.dup2(nothing, 1)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # Unwinding ends the programs that a render started.
    names = SimpleQueue[str]()
    threading.Thread(target=_listen, args=(questions, names), daemon=True).start()

    def say(message: object) -> None:
        print(json.dumps(message), file=answers, flush=True)

    gc.set_threshold(100_000)
    try:
        project = Project.load(job.project)
        plugins.manager()
    except InputError:
        return say("the worker cannot read the project, or load its plugins")
    if digest(project.document.value) != job.project_digest:
        return say("the worker's project file is not the same as this one")
    verifier = Verifier(project, job)
    gc.freeze()
    say({})
    while True:
        name = names.get()
        try:
            say(vars(verifier.verify(name)))
        except Exception as error:  # Its text may quote a secret.
            say(f"an internal error ({type(error).__name__}) ended the verification")


def _listen(questions: TextIO, names: SimpleQueue[str]) -> None:
    for line in questions:
        names.put(json.loads(line))
    # The parent is gone, and nobody else would end a read that hangs.
    os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(GRACE_SECONDS)
    os.killpg(os.getpid(), signal.SIGKILL)


if __name__ == "__main__":
    try:
        serve(Job(**json.loads(sys.argv[1])))
    finally:
        os._exit(0)  # A normal exit would wait for threads that hang.
