"""The built-in commands, as `--help` lists them."""

from verifier.hookspecs import Command

_SUMMARIES = {
    "find drift": {
        "scan": "find what was edited, is failing or is unmanaged, with no project",
        "init": "add an environment to verifier.yaml, and pin its target",
        "verify": "compare what is declared with what runs",
        "explain": "show one resource in full: findings, excuses and checks",
        "fix": "print what would undo findings, or adopt them into the sources",
        "observe": "save a snapshot of a target, or print the role that reading it needs",
        "report": "render a saved report as JUnit, SARIF, Markdown, HTML or metrics",
    },
    "keep watching": {
        "fleet": "verify many environments at once, with a row for each",
        "serve": "keep environments verified, and serve pages, metrics and decisions",
        "token": "make a token for the server, and the hash for its access rules",
        "drift list": "list recorded findings, with their age, owner and likely cause",
        "drift decide": "record what is to become of a finding",
        "audit": "check the ledger: its chain, missing evidence and unfinished runs",
    },
    "write policies": {
        "eval": "evaluate a CEL expression on one resource, as a policy would",
        "policy suggest": "write the narrowest rule for a finding, with tests",
        "policy import": "translate admission policies and GitOps tools' rules",
        "policy lint": "find mistakes in policies without running them",
        "policy test": "run the tests of policies, and show what they cover",
        "policy preview": "show what a policy change flips on saved evidence",
        "policy lock": "bind each policy's version to its meaning",
        "policy list": "list the policies in force, and where each comes from",
        "policy show": "show one policy or rule, with its state and parameters",
    },
    "gate a release": {
        "gate": "decide on a report: allow, deny, refuse or wait",
        "attest": "sign a report or a bundle",
        "decision": "check a signed decision: who allowed what, on which evidence",
    },
    "run a change": {
        "change plan": "freeze what a deployment will change, and where",
        "change approve": "sign an approval of one plan on one target",
        "change run": "run your deploy command for an approved plan, and read back",
        "change verify": "read a change back again",
        "change show": "show a change's timeline, or list the plans",
        "change accept": "accept a change whose differences are deviations",
        "change close": "end an interrupted run, and free its environment",
        "change rollback": "plan a return to a version that was applied",
    },
    "design configuration": {
        "config show": "explain each effective value: who set it, and over what",
        "config compare": "classify how two environments or revisions differ",
        "config preview": "show what a partial update would remove",
        "config upgrade": "assess a package upgrade under an overlay, and bind it",
        "config self": "verify this installation against the project's pins",
    },
    "set up your shell": {
        "completion": "print the script that makes a shell complete commands and names",
    },
}

TASKS = {
    task: [Command(name, summary, f"verifier.cli.{name.replace(' ', '_')}") for name, summary in summaries.items()]
    for task, summaries in _SUMMARIES.items()
}
COMMANDS = [command for commands in TASKS.values() for command in commands]

DELIVERING = ("scan", "verify", "report")
"""The commands that write a report to files. They overwrite those files even when they fail."""
