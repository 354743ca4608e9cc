import subprocess

from support.programs import require
from verifier.system.revisions import cite_revisions


def test_only_a_committed_file_is_at_the_revision(tmp_path):
    require("git")
    for name, text in {"kept.yaml": "a: 1", "rendered.yaml": "a: 1", ".gitignore": "rendered.yaml"}.items():
        (tmp_path / name).write_text(text)
    git = ["git", "-C", tmp_path, "-c", "user.name=test", "-c", "user.email=test@example.com"]
    for arguments in (["init", "-q"], ["add", "."], ["commit", "-qm", "Declare"]):
        subprocess.run([*git, *arguments], check=True)
    commit = subprocess.check_output([*git, "rev-parse", "HEAD"], text=True).strip()
    sources = [{"type": "path", "path": str(tmp_path / name)} for name in ("kept.yaml", "rendered.yaml")]

    cite_revisions(sources)

    assert [source["revision"] for source in sources] == [commit, f"{commit}-dirty"]
