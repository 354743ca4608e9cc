"""Run and check README.md and every page under docs/. A new page needs no test of its own.

A page's blocks run in order, in a temporary folder that holds a copy of `examples/`. Marks follow the language.

    ```console            Each `$ ` line is run; a trailing backslash continues it. It must exit with 0, or with N if it
                          ends in `# exit N`. The lines below it must be whole lines of its output (stdout, then
                          stderr), in that order. `...` stands for any text, or for any lines. Plain `verifier` commands
                          run in this process, and the others in bash. `cd DIR` and `export NAME=VALUE` persist.
    ```python             Is run. A page's blocks share their variables. Show results with `assert`.
    ```yaml               Must parse. Policies in it must be valid, and a PolicySet may name those above it on the page.
    ```sh, ```text, ```   Are only shown.

    file=PATH             The block, in any language, is written to that file and not run.
    cluster               From here on, KUBECONFIG names a real API server. Other tests share it: make a namespace.
    needs=helm,git        The block needs these programs.
    domain=NAME           The block's policies are for this domain, not for Kubernetes.
    unchecked             The block is neither run nor validated: a fragment, or wrong on purpose.

Relative links and their anchors must lead somewhere, the README must link to every page, and every finding code must
stand in a table of docs/finding-codes.md. To test one page, run `pytest tests/test_docs.py -k formats`.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
import yaml
from markdown_it import MarkdownIt

from support.cli import run
from support.finding_codes import finding_codes
from support.programs import require
from verifier.model.errors import InputError
from verifier.policy.formats import POLICY_KINDS
from verifier.run.context import library_for
from verifier.run.request import Request
from verifier.system.plugins import DEFAULT_DOMAIN

ROOT = Path(__file__).resolve().parents[1]
README = ROOT / "README.md"
PAGES = [README, *sorted((ROOT / "docs").rglob("*.md"))]
MARKS = {"file", "cluster", "needs", "domain", "unchecked"}

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)


@dataclass
class Block:
    place: str
    language: str
    marks: dict
    text: str


def tokens_of(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def blocks_of(page):
    for token in tokens_of(page):
        if token.type == "fence":
            language, *words = token.info.split() or [""]
            marks = dict(word.partition("=")[::2] for word in words)
            place = f"{page.name}:{token.map[0] + 1}"
            assert marks.keys() <= MARKS, f"{place}: unknown mark"
            yield Block(place, language, marks, token.content)


def links_of(page):
    inline = (child for token in tokens_of(page) for child in token.children or ())
    links = (urlsplit(child.attrs.get("href") or child.attrs.get("src", "")) for child in inline if child.attrs)
    return [((page.parent / unquote(to.path)).resolve() if to.path else page, to.fragment) for to in links if not to[0]]


def anchors_of(page):
    tokens = tokens_of(page)
    titles = (tokens[index + 1].content for index, token in enumerate(tokens) if token.type == "heading_open")
    return {re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in titles}


def assert_shows(output, shown, place):
    remaining = (line.rstrip() for line in output.splitlines())
    for line in shown.splitlines():
        if line.strip() not in ("", "..."):
            pattern = ".*".join(map(re.escape, line.rstrip().split("...")))
            assert any(re.fullmatch(pattern, each) for each in remaining), f"{place}: no line {line!r} in\n{output}"


def needs_shell(command):
    return bool(re.search(r"""[$`|&;<>*?~]""", re.sub(r"'[^']*'", "", command)))


class Reader:
    """Does what a page says, as its reader would."""

    def __init__(self, folder, monkeypatch, request):
        self.folder, self.monkeypatch, self.request = folder, monkeypatch, request
        self.variables = {"__name__": "docs"}
        shutil.copytree(ROOT / "examples", folder / "examples")
        monkeypatch.chdir(folder)
        # No example may reach the cluster of whoever runs the tests.
        monkeypatch.setenv("KUBECONFIG", str(folder / ".kubeconfig"))
        monkeypatch.setenv("KUBECACHEDIR", str(folder / ".kubecache"))
        monkeypatch.delenv("KUBERNETES_SERVICE_HOST", raising=False)
        monkeypatch.setenv("NO_COLOR", "1")
        programs = [sysconfig.get_path("scripts"), str(Path(sys.executable).parent)]
        monkeypatch.setenv("PATH", os.pathsep.join(programs), prepend=os.pathsep)

    def follow(self, block):
        require(*filter(None, block.marks.get("needs", "").split(",")))
        if "cluster" in block.marks:
            shutil.copy(self.request.getfixturevalue("cluster").kubeconfig, self.folder / ".kubeconfig")
        if "file" in block.marks:
            file = Path(block.marks["file"]).resolve()
            assert file.is_relative_to(self.folder.resolve()), f"{block.place}: the file is outside the page's folder"
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(block.text, encoding="utf-8")
        elif "unchecked" in block.marks:
            return
        elif block.language == "python":
            exec(compile(block.text, block.place, "exec"), self.variables)
        elif block.language == "console":
            before, *steps = re.split(r"^\$ ", block.text, flags=re.MULTILINE)
            assert steps and not before, f"{block.place}: a console block starts with `$ `"
            for step in steps:
                self._check(*re.split(r"(?<!\\)\n", step, maxsplit=1), block.place)

    def _check(self, command, shown, place):
        command = command.replace("\\\n", "")
        stated = re.search(r"\s# exit (\d+)\s*$", command)
        code, output = self._run(command[: stated.start()] if stated else command)
        assert code == (int(stated[1]) if stated else 0), f"{place}: `{command}` exited with {code}\n{output}"
        assert_shows(output, shown, place)

    def _run(self, command):
        match [] if needs_shell(command) else shlex.split(command):
            case ["verifier", *arguments] if "#" not in arguments:
                result = run(*arguments)
                return result.code, result.out + result.err
            case ["cd", folder]:
                self.monkeypatch.chdir(folder)
                return 0, ""
        if exported := re.fullmatch(r"export (\w+)=.*", command):
            code, value = self._in_bash(f'{command}\nprintf %s "${exported[1]}"')
            self.monkeypatch.setenv(exported[1], value)
            return code, ""
        return self._in_bash(command)

    def _in_bash(self, command):
        require("bash")
        done = subprocess.run(["bash", "-c", command], input="", capture_output=True, encoding="utf-8", timeout=120)
        return done.returncode, done.stdout + done.stderr


@pytest.fixture
def reader(tmp_path, monkeypatch, request):
    return Reader(tmp_path, monkeypatch, request)


@each_page
def test_examples_run(page, reader):
    for block in blocks_of(page):
        reader.follow(block)


@each_page
def test_policies_are_valid(page):
    above = {}
    for block in blocks_of(page):
        if block.language != "yaml" or "unchecked" in block.marks:
            continue
        documents = [each for each in yaml.safe_load_all(block.text) if isinstance(each, dict)]
        policies = [each for each in documents if each.get("kind") in POLICY_KINDS]
        if policies:
            domain = block.marks.get("domain", DEFAULT_DOMAIN)
            named = above.setdefault(domain, {})
            named.update({policy["metadata"]["name"]: policy for policy in policies})
            assert library_for(Request(policies=list(named.values()), domain=domain)).in_force(()), block.place


@each_page
def test_links_lead_somewhere(page):
    for target, anchor in links_of(page):
        assert target.exists() and target.is_relative_to(ROOT), f"{page.name} links to {target}"
        if anchor and target.suffix == ".md":
            assert anchor in anchors_of(target), f"{page.name} links to {target.name}#{anchor}"


def test_readme_links_to_every_page():
    linked = {target for target, _ in links_of(README)}
    assert [page.name for page in PAGES[1:] if page not in linked] == []


def test_readme_opens_with_a_scan_and_has_the_commands_of_ci_with_their_real_output(reader):
    first, *blocks = blocks_of(README)
    assert "verifier scan" in first.text
    commands, shown = next(blocks[n : n + 2] for n, each in enumerate(blocks) if "scripts/run.py" in each.text)
    example, tests = commands.text.splitlines()
    script = (ROOT / ".ci" / "run").read_text(encoding="utf-8")
    assert example in script and tests in script
    result = run(*shlex.split(example.removeprefix("python3 scripts/run.py verifier ")))
    assert result.code == 1
    assert_shows(result.out, shown.text, shown.place)


def test_every_finding_code_is_documented():
    text = (ROOT / "docs" / "finding-codes.md").read_text(encoding="utf-8")
    tables = re.findall(r"^\| code \|.*\n(?:\|.*\n)+", text, re.MULTILINE)
    cells = (row.split("|")[1] for table in tables for row in table.splitlines())
    documented = {code for cell in cells for code in re.findall(r"`([^`]+)`", cell)}
    codes = finding_codes(ROOT)
    assert {"changed", "not-ready", "unreadable", "limit-exceeded", "not-an-observation", "terminating"} <= codes
    assert codes - documented == set(), "add these to docs/finding-codes.md"


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("console", "$ verifier verify\n"),
        ("console", "$ true  # exit 1\n"),
        ("console", "$ echo one two\none\n"),
        ("console", "$ echo one; echo two\ntwo\none\n"),
        ("console", "verifier --help\n"),
        ("python", "assert 1 == 2\n"),
    ],
)
def test_a_wrong_example_is_caught(reader, language, text):
    with pytest.raises(AssertionError):
        reader.follow(Block("page.md:1", language, {}, text))


def test_a_wrong_policy_is_caught(tmp_path):
    page = tmp_path / "page.md"
    page.write_text((ROOT / "docs" / "policies.md").read_text(encoding="utf-8").replace("reason:", "raeson:"), "utf-8")
    with pytest.raises(InputError):
        test_policies_are_valid(page)


def test_files_folders_and_variables_last_for_the_page(reader):
    reader.follow(Block("page.md:1", "text", {"file": "inner/note"}, "hello there\n"))
    reader.follow(
        Block("page.md:2", "console", {}, '$ cd inner\n$ export NOTE="$(cat note)"\n$ echo $NOTE\nhello ...\n')
    )
    assert os.environ["NOTE"] == "hello there"
