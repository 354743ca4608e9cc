"""The kubectl commands of a script that puts a cluster back."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import Any

from verifier.plugin import Call, Entry, Observation, Question
from verifier_kubernetes.nodes import Node, child, group_of, text, version_of
from verifier_kubernetes.objects.deployers import CLIENT_SIDE_APPLY, Deployer
from verifier_kubernetes.target import canonical

_OWN_MANAGER = "verifier-revert"
_UID = "--output=jsonpath={.metadata.uid}"

# The server keeps the later of two records of one manager, so the renamed record takes the place of the deployer's.
HAND_BACK = r"""
# hand_back MANAGER TIME OBJECT... gives the fields on its input to the manager that deploys the object, so that its
# next server-side apply does not conflict. With no manager, or one that has written since TIME, they get no owner.
hand_back() {
  manager=$1 written=$2 fields=$(cat)
  shift 2
  for _ in 1 2 3 4 5; do
    found=$(kubectl get --output=go-template='{{range $at, $_ := .metadata.managedFields}}
      {{- if and (eq .manager "'"$manager"'") (eq .operation "Apply") (not .subresource)}}{{.time}}{{end}}
      {{- if eq .manager "verifier-revert"}}@{{$at}}{{end}}{{end}}' "$@") || return
    record=/metadata/managedFields/${found##*@}
    case $manager,$found in
      ?*,"$written"@* | ?*,@*) change='{"op": "replace", "path": "'$record'/manager", "value": "'$manager'"},
        {"op": "replace", "path": "'$record'/operation", "value": "Apply"},
        {"op": "replace", "path": "'$record'/fieldsV1", "value": '$fields'}' ;;
      *@*) change='{"op": "remove", "path": "'$record'"}' ;;
      *) return 0 ;;
    esac
    printf '[{"op": "test", "path": "%s/manager", "value": "verifier-revert"}, %s]' "$record" "$change" |
      kubectl patch --type=json --patch-file=/dev/stdin "$@" >/dev/null && return
  done
  return 1
}
"""


class Kubectl:
    """Each command names the context. If the question has none, it is the script's argument."""

    def __init__(self, question: Question) -> None:
        self._target = target = question.target
        self.context: str | None = target.get("context")
        self._where: list[str | None] = ["--context", self.context]
        if target.get("kubeconfig"):
            self._where += ["--kubeconfig", os.path.abspath(question.base / os.path.expanduser(target["kubeconfig"]))]

    def identity(self, observation: Observation, patched: Sequence[Entry]) -> tuple[Call, str] | None:
        """The uid of kube-system. Without that, the uid of any observed object, since no other cluster has it."""
        if uid := observation.target.get("uid") or canonical("uid", text(self._target.get("uid"))):
            return Call(["kubectl", "get", _UID, *self._where, "namespace", "kube-system"]), uid
        namespaces = [entry for entry in observation.entries if entry.id[:2] == ("", "Namespace")]
        for entry in [*namespaces, *patched, *observation.entries]:
            if uid := text(child(entry.value, "metadata").get("uid")):
                return Call(["kubectl", "get", _UID, *self._object(entry)]), uid
        return None

    def patch(self, entry: Entry, operations: list[Any], deployer: Deployer | None) -> Call:
        flags = ["--type=json", "--patch-file=/dev/stdin", _manager(deployer)]
        return Call(["kubectl", "patch", *flags, *self._object(entry)], operations)

    def create(self, value: Node, deployer: Deployer | None) -> Call:
        """Unlike an apply, this fails if someone has made the object since."""
        saved = ["--save-config"] if deployer and deployer.name == CLIENT_SIDE_APPLY else []
        return Call(["kubectl", "create", "--filename=-", *saved, _manager(deployer), *self._where], value)

    def hand_back(self, entry: Entry, deployer: Deployer | None, written: str, fields: Node) -> Call:
        return Call(["hand_back", deployer.name if deployer else "", written, *self._object(entry)], fields)

    def delete(self, entry: Entry) -> Call:
        return Call(["kubectl", "delete", *self._object(entry)])

    def wait_until_served(self, crd: Entry) -> Call:
        return Call(["kubectl", "wait", "--for=condition=Established", "--timeout=60s", *self._object(crd)])

    def _object(self, entry: Entry) -> list[str | None]:
        """The version is named, because a patch's paths are those of the version that was read."""
        kind = f"{entry.id.kind}.{version_of(entry.value)}.{group_of(entry.value)}"
        namespace = ["--namespace", entry.id.namespace] if entry.id.namespace else []
        return [*self._where, *namespace, "--", kind, entry.id.name]


def _manager(deployer: Deployer | None) -> str:
    return f"--field-manager={deployer.name if deployer and not deployer.applies else _OWN_MANAGER}"
