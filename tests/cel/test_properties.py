"""Pruning, the memo and the guards never change an answer, and the engines agree."""

from hypothesis import given, settings
from hypothesis import strategies as st

from verifier.cel import CelError, Compiler
from verifier.cel.engines.registry import verifier_cel_engines
from verifier.secrets.sealer import Sealer

quick = settings(derandomize=True, deadline=None, max_examples=300, database=None)
COMPILERS = [Compiler(engine) for engine in verifier_cel_engines()]
VARIABLES = ("o", "x")
SEALER = Sealer()

scalars = st.sampled_from([None, True, False, 0, 1, 1.0, "a", "b", "secret", "secret2"])
values = st.recursive(
    scalars, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("abc"), inner), max_leaves=6
)
objects = st.fixed_dictionaries({"a": values, "b": values}, optional={"c": values})
documents = st.fixed_dictionaries({"a": objects, "b": st.lists(objects, max_size=2)})
bindings = st.lists(st.fixed_dictionaries({"o": documents, "x": objects}), min_size=1, max_size=2)

UNARY = ["{}.a", "{}['b']", "{}[0]", "has({}.c)", "'a' in {}", "size({})", "[{}]", "{{'a': {}}}", "{}.map(x, x)"]
BINARY = ["{} == {}", "{} != {}", "{} in {}", "{} + {}", "{}[{}]", "{} || {}", "has(x.c) ? {} : {}"]
BINARY += ["cel.bind(x, {}, {})", "cel.bind(o, {}, {})", "{}.map(x, {})", "{}.map(o, true, {})"]
BINARY += [f"{{}}.{macro}(x, {{}} != 1)" for macro in ("all", "exists", "exists_one", "filter")]


def compound(template, *operands):
    text = template.format(*operands)
    return text if template in UNARY[:3] else f"cel.bind(r, {text}, r)" if len(text) % 2 else f"({text})"


sources = st.recursive(
    st.sampled_from(["o", "x", "o.a", "o.b", "o.a.a", "o.a.b", "x.a", "x.b", "dyn('secret')", "dyn(null)"]),
    lambda inner: (
        st.builds(compound, st.sampled_from(UNARY), inner) | st.builds(compound, st.sampled_from(BINARY), inner, inner)
    ),
    max_leaves=4,
)


def canonical(value):
    if isinstance(value, dict):
        return {key: canonical(value[key]) for key in sorted(value)}
    return [canonical(item) for item in value] if isinstance(value, list) else value


def answer(evaluate, values):
    try:
        return repr(canonical(evaluate(values)))
    except CelError:
        return "error"


def compiled(compiler, source):
    try:
        return compiler.compile(source, VARIABLES)
    except CelError:
        return None  # only cel-expr-python checks types


def sealed(value):
    if isinstance(value, dict):
        return {key: sealed(item) for key, item in value.items()}
    if isinstance(value, list):
        return [sealed(item) for item in value]
    return SEALER.seal(value.encode()) if isinstance(value, str) and value.startswith("secret") else value


@quick
@given(sources, bindings)
def test_the_answer_is_that_of_every_bare_engine(source, cases):
    usable = [compiler for compiler in COMPILERS if compiled(compiler, source)]
    assert usable
    for case in cases:
        answers = set()
        for compiler in usable:
            guarded = compiler.compile(f"true ? dyn({source}) : unfit", (*VARIABLES, "unfit"))
            answers.add(answer(compiler.engine.compile(source, VARIABLES, ()), case))
            answers.add(answer(compiled(compiler, source).evaluate, case))
            answers.add(answer(guarded.evaluate, {**case, "unfit": "\0"}))
        assert len(answers) == 1


@quick
@given(sources, bindings)
def test_sealing_gives_the_same_answer_or_an_error(source, cases):
    for expression in filter(None, (compiled(compiler, source) for compiler in COMPILERS)):
        for case in cases:
            found = answer(expression.evaluate, sealed(case))
            if found != "error":
                expected = answer(expression.evaluate, case)
                assert found.replace("Sealed()", "'secret'") == expected.replace("'secret2'", "'secret'")
