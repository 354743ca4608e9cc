import pytest

from verifier.cel import CelError, Compiler, Function
from verifier.model.opaque import Sealed, Unknowable
from verifier.secrets.sealer import Sealer

SEALER = Sealer()
DOCUMENT = {
    "a": SEALER.seal(b"one"),
    "same": SEALER.seal(b"one"),
    "other": SEALER.seal(b"two"),
    "foreign": Sealer().seal(b"one"),
    "blank": Sealed(),
    "drawn": Unknowable("each render draws it anew", "Pin it."),
    "data": {"k": SEALER.seal(b"one"), "n": 1},
    "copy": {"k": SEALER.seal(b"one"), "n": 1},
    "list": [SEALER.seal(b"one")],
}


@pytest.mark.parametrize(
    "source",
    [
        "has(o.a) && has(o.drawn) && 'k' in o.data && size(o.data) == 2 && o.data.map(k, k) == ['k', 'n']",
        "o.a == o.same && o.a != o.other && o.data == o.copy && o.a in o.list && !(o.other in o.list)",
        "o.a != null && o.drawn != null",
        "o.data.all(k, k in o.copy && o.data[k] == o.copy[k])",
        "o.data != {}",
        "o.a == 'one' || true",
        "cel.bind(s, o.a, s == o.same)",
    ],
)
def test_allowed(run, source):
    assert run(source, o=DOCUMENT) is True


@pytest.mark.parametrize(
    "source",
    [
        "o.a == 'one'",
        "o.a != ''",
        "o.a == o.foreign",
        "o.blank == o.blank",
        "o.drawn == o.drawn",
        "o.a != o.drawn",
        "o.a < o.other",
        "o.a in ['one']",
        "'one' in o.list",
        "'x' in o.a",
        "o.a in o.data",
        "size(o.a) > 0",
        "o.a.size() > 0",
        "size(o.a + o.a) > 0",
        "o.a.matches('.')",
        "string(o.a)",
        "bytes(o.a) == b''",
        "type(o.a) == string",
        "has(o.a.sealed)",
        "o.a.all(k, true)",
        "'%s'.format([o.data])",
        "o.list.sort()",
        "o.data == {'k': 'one', 'n': 1}",
        "o.data.exists(k, o.data[k] == 'one')",
        "o.list.map(s, [s])[0][0] == 'one'",
        "cel.bind(s, true ? o.a : '', s == 'one')",
    ],
)
def test_refused(compiler, source):
    expression = compiler.compile(source, ("o",))
    with pytest.raises(CelError):
        expression.evaluate({"o": DOCUMENT})


def test_optionals_and_extensions_do_not_open_a_secret(compiler, run):
    if compiler.engine.name == "cel-python":
        with pytest.raises(CelError, match="no optional syntax"):
            run("o.?a.hasValue()", o=DOCUMENT)
        return
    assert run("o.?a.hasValue() && o.?a.orValue('') == o.same", o=DOCUMENT) is True
    for source in ("o.?a.orValue('') == ''", "o.?a == o.?same", "base64.encode(o.a)", "[o.a, o.same].distinct()"):
        expression = compiler.compile(source, ("o",))
        with pytest.raises(CelError):
            expression.evaluate({"o": DOCUMENT})


def test_a_secret_that_is_passed_on_stays_sealed(run):
    assert run("o.data", o=DOCUMENT) == DOCUMENT["data"]


def test_functions_may_give_secrets_but_never_get_them(engine):
    seen = []
    compiler = Compiler(engine, [Function("load", (0,), lambda: [DOCUMENT]), Function("note", (1,), seen.append)])
    assert compiler.compile("load().all(d, d.a == d.same)", ()).holds({})
    for source in ("load().all(d, d.a != '')", "note(o.data) == null", "note(load()[0].a) == null"):
        with pytest.raises(CelError, match="secret"):
            compiler.compile(source, ("o",)).holds({"o": DOCUMENT})
    assert seen == []
