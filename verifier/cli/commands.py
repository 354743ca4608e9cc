"""The built-in commands, in the order that `--help` lists them."""

from verifier.hookspecs import Command

COMMANDS = [
    Command("scan", "find what was edited, is failing or is unmanaged, with no project", "verifier.cli.scan"),
    Command("init", "add an environment to verifier.yaml, and pin its target", "verifier.cli.init"),
    Command("observe", "save a snapshot of a target, or print the role that reading it needs", "verifier.cli.observe"),
    Command("verify", "compare what is declared with what runs", "verifier.cli.verify"),
    Command("fleet", "verify many environments at once, with a row for each", "verifier.cli.fleet"),
    Command("serve", "keep environments verified, and serve pages, metrics and decisions", "verifier.cli.serve"),
    Command("token", "make a token for the server, and the hash for its access rules", "verifier.cli.token"),
    Command("explain", "show one resource in full: findings, excuses and checks", "verifier.cli.explain"),
    Command("eval", "evaluate a CEL expression on one resource, as a policy would", "verifier.cli.eval"),
    Command("fix", "print what would undo findings, or adopt them into the sources", "verifier.cli.fix"),
    Command("report", "render a saved report as JUnit, SARIF, Markdown, HTML or metrics", "verifier.cli.report"),
    Command("gate", "decide on a report: allow, deny, refuse or wait", "verifier.cli.gate"),
    Command("attest", "sign a report or a bundle", "verifier.cli.attest"),
    Command("decision", "check a signed decision: who allowed what, on which evidence", "verifier.cli.decision"),
    Command("change plan", "freeze what a deployment will change, and where", "verifier.cli.change_plan"),
    Command("change approve", "sign an approval of one plan on one target", "verifier.cli.change_approve"),
    Command("change run", "run your deploy command for an approved plan, and read back", "verifier.cli.change_run"),
    Command("change show", "show a change's timeline, or list the plans", "verifier.cli.change_show"),
    Command("change close", "end an interrupted run, and free its environment", "verifier.cli.change_close"),
    Command("change verify", "read a change back again", "verifier.cli.change_verify"),
    Command("change accept", "accept a change whose differences are deviations", "verifier.cli.change_accept"),
    Command("change rollback", "plan a return to a version that was applied", "verifier.cli.change_rollback"),
    Command("drift list", "list recorded findings, with their age, owner and likely cause", "verifier.cli.drift_list"),
    Command("drift decide", "record what is to become of a finding", "verifier.cli.drift_decide"),
    Command("audit", "check the ledger: its chain, missing evidence and unfinished runs", "verifier.cli.audit"),
    Command("config upgrade", "assess a package upgrade under an overlay, and bind it", "verifier.cli.config_upgrade"),
    Command("config compare", "classify how two environments or revisions differ", "verifier.cli.config_compare"),
    Command("config preview", "show what a partial update would remove", "verifier.cli.config_preview"),
    Command("config self", "verify this installation against the project's pins", "verifier.cli.config_self"),
    Command("config show", "explain each effective value: who set it, and over what", "verifier.cli.config_show"),
    Command("policy suggest", "write the narrowest rule for a finding, with tests", "verifier.cli.policy_suggest"),
    Command("policy test", "run the tests of policies, and show what they cover", "verifier.cli.policy_test"),
    Command("policy list", "list the policies in force, and where each comes from", "verifier.cli.policy_list"),
    Command("policy show", "show one policy or rule, with its state and parameters", "verifier.cli.policy_show"),
    Command("policy preview", "show what a policy change flips on saved evidence", "verifier.cli.policy_preview"),
    Command("policy lock", "bind each policy's version to its meaning", "verifier.cli.policy_lock"),
    Command("policy lint", "find mistakes in policies without running them", "verifier.cli.policy_lint"),
    Command("policy import", "translate admission policies and GitOps tools' rules", "verifier.cli.policy_import"),
    Command("completion", "print the script that makes a shell complete commands and names", "verifier.cli.completion"),
]


DELIVERING = ("scan", "verify", "report")
"""The commands that write a report to files. They overwrite those files even when they fail."""
