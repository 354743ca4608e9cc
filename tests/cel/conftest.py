import pytest

from verifier.cel import Compiler
from verifier.cel.engines.registry import verifier_cel_engines


@pytest.fixture(scope="session", params=verifier_cel_engines(), ids=lambda engine: engine.name)
def engine(request):
    return request.param


@pytest.fixture(scope="session")
def compiler(engine):
    return Compiler(engine)


@pytest.fixture
def run(compiler):
    return lambda source, **bindings: compiler.compile(source, tuple(bindings)).evaluate(bindings)
