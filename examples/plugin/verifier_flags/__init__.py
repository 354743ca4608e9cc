"""Feature flags: one document for each flag, with its `name`."""

from pathlib import Path

from verifier import plugin


@plugin.hookimpl
def verifier_domains():
    return {"flags": Flags}


class Flags(plugin.Domain):
    name = "flags"
    needs_readiness = False

    def declare(self, documents, question, tools):
        return plugin.Declaration(entries(documents))

    def read_dump(self, documents, complete, tools):
        return plugin.Observation(entries(documents), plugin.Coverage(otherwise="complete" if complete else "unstated"))

    def observe(self, question, declaration, related, tools):
        raise plugin.InputError(plugin.Problem("flags are read from an export", "Pass --observed PATH."))

    def pair(self, declaration, observation, question):
        pairs, gap = plugin.pair_by_id(declaration, observation), observation.coverage.gap("", "Flag")
        return plugin.Pairing(pairs, orphan_scope=None if gap else "all flags")

    def policy_folders(self):
        return [Path(__file__).with_name("policies")]


def entries(documents):
    found, problems = {}, []
    for document in documents:
        name = document.value.get("name") if isinstance(document.value, dict) else None
        if isinstance(name, str) and name not in found:
            found[name] = plugin.Entry(plugin.ResourceId("", "Flag", "", name), document.value, document)
        else:
            problems.append(
                plugin.Problem("a flag needs a name of its own", "Set `name`.", document.file, document.line)
            )
    if problems:
        raise plugin.InputError(problems)
    return list(found.values())
