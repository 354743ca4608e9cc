"""A project on disk, a dump of it after some hand edits, and `verifier fix --adopt` on the two."""

import json
import subprocess
from pathlib import Path

import yaml

from support.cli import run
from support.objects import served

WEB = """\
# The shop's front end.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  namespace: shop
spec:
  replicas: 2  # enough at night
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      containers:
        - name: web
          image: "shop/web:1.0"
          args: [--port=80, --level=info]
          env:
            - name: MODE
              value: fast
            - name: REGION
              value: north
        - name: proxy
          image: proxy:1
"""


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(text.encode())


def project(**desired):
    environments = {name: {"desired": each, "observed": {"file": "live.json"}} for name, each in desired.items()}
    return yaml.safe_dump({"apiVersion": "verifier/v1", "kind": "Project", "environments": environments})


def objects_of(*command):
    return list(filter(None, yaml.safe_load_all(subprocess.run(command, check=True, capture_output=True).stdout)))


def go_live(objects, edit):
    """`edit` gets the Deployment's `spec`, and its containers."""
    spec = next(each for each in objects if each["kind"] == "Deployment")["spec"]
    edit(spec, *spec["template"]["spec"]["containers"])
    Path("live.json").write_text(json.dumps({"apiVersion": "v1", "kind": "List", "items": list(map(served, objects))}))


def files():
    return {str(each): each.read_bytes() for each in Path().rglob("*") if each.is_file() and ".git" not in each.parts}


def adopt(*arguments, git=()):
    """Adopt, and check that the diff, as both tools apply it, is what --write does. Gives the changed files too."""
    before = files()
    shown = run("fix", *arguments, "--adopt")
    assert shown.code == 0, shown
    assert files() == before
    results = []
    for tool in (["git", "apply", *git], ["patch", "-p1", "--binary", "--fuzz=0"]) if shown.out else ():
        subprocess.run(tool, input=shown.out.encode(), check=True, capture_output=True)
        results.append(files())
        write({name: content.decode() for name, content in before.items()})
    assert run("fix", *arguments, "--adopt", "--write").out == shown.out
    after = files()
    assert all(each == after for each in results)
    return shown, {name: content.decode() for name, content in after.items() if content != before.get(name)}
