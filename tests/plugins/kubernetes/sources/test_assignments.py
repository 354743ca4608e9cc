"""The `--set` syntax is read as the real Helm reads it."""

import json
import subprocess

import pytest
import yaml

from support.chart_servers import write_chart
from support.programs import require
from verifier_kubernetes.charts.assignments import assign
from verifier_kubernetes.charts.integers import without_marks

BASE = {"map": {"kept": 1}, "list": ["a", {"b": 1}], "text": "a"}
LINES = [
    r"a=1,b=-2,c=007,d=1.5,e=TRUE,f=+3,g=99999999999999999999,h=,i=a=b,j=a\,b\\c,k=1" + "\n",
    r"map.new=x,a\.b.c[2]=y,list[1].c=z,list[0].d=w,m[1][1]=v,l={1,a\,b,},e={},n[0]=null",
    "a=b,c",
    "a={b",
    "text.inner=a",
    "map[0]=a",
    "a[-1]=b",
]


@pytest.mark.parametrize(("line", "flag"), [*((line, "--set") for line in LINES), (LINES[0], "--set-string")])
def test_it_agrees_with_helm(tmp_path, line, flag):
    require("helm")
    (tmp_path / "base.json").write_text(json.dumps(BASE))
    argv = ["helm", "template", write_chart(tmp_path / "app"), "-f", tmp_path / "base.json", f"{flag}={line}"]
    done = subprocess.run([*argv, "--kubeconfig=/dev/null"], capture_output=True)
    values = json.loads(json.dumps(BASE))
    try:
        assign(values, line, as_text=flag == "--set-string")
    except ValueError:
        values = None
    assert without_marks(values) == (
        None if done.returncode else json.loads(yaml.safe_load(done.stdout)["data"]["values"])
    )


@pytest.mark.parametrize("line", ["a." * 2000 + "a=1", "a[65537]=1"])
def test_a_key_past_the_limits_is_refused(line):
    with pytest.raises(ValueError, match="too"):
        assign({}, line, as_text=False)
