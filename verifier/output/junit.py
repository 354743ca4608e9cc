"""JUnit XML: a test for the whole run, and one for each resource. None is skipped, since a skip shows as green."""

from __future__ import annotations

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from verifier.model.finding import Finding
from verifier.model.report import Report, full_name
from verifier.model.verdict import Verdict
from verifier.output.advisories import advisory_lines
from verifier.output.findings import finding_lines
from verifier.output.summary import closing_lines, heading_lines, run_findings
from verifier.output.terminal import worst_first
from verifier.output.text import plain
from verifier.output.view import View


def render_junit(report: Report) -> str:
    name = plain(".".join(filter(None, ("verifier", report.environment))))
    root = Element("testsuites", name="verifier")
    suite = SubElement(root, "testsuite", name=name, timestamp=plain(report.evaluated_at.removesuffix("Z")))
    _add_case(suite, name, "the whole run", run_findings(report))
    for resource in report.resources:
        _add_case(suite, name, full_name(resource.id), resource.findings)
    for total, tag in (("tests", "testcase"), ("failures", "failure"), ("errors", "error")):
        count = str(sum(1 for _ in suite.iter(tag)))
        root.set(total, count)
        suite.set(total, count)
    # JUnit has no warnings, and an advisory must not fail a test.
    advised = advisory_lines(report.advisories, view=View(verbose=True))
    summary = heading_lines(report, False) + advised + closing_lines(report)
    SubElement(suite, "system-out").text = _without_attachments("\n".join(summary))
    indent(root)
    # The document is ASCII, so the encoding of the stream cannot change it.
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, encoding="us-ascii").decode()}\n'


def _add_case(suite: Element, classname: str, name: str, findings: list[Finding]) -> None:
    case = SubElement(suite, "testcase", classname=classname, name=plain(name))
    if not findings:
        return
    findings = worst_first(findings)
    verdict = findings[0].verdict
    if file := findings[0].file:
        case.set("file", plain(file))
    tag = "failure" if verdict in (Verdict.DRIFT, Verdict.PENDING) else "error"
    message = plain(f"{verdict}: {', '.join(dict.fromkeys(finding.code for finding in findings))}")
    text = "\n".join(line for finding in findings for line in finding_lines(finding))
    SubElement(case, tag, type=verdict.value, message=message).text = _without_attachments(text)


def _without_attachments(text: str) -> str:
    """Breaks up attachment marks in users' text, since Jenkins and GitLab would attach the file that one names."""
    return text.replace("[[ATTACHMENT|", r"[\x5bATTACHMENT|")
