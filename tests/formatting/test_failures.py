"""Every cause of failure that an import can store has a sentence for the pages."""

import ast
from pathlib import Path

import pytest

import sessions_app
from sessions_app.formatting.failures import describe_failure

ERRORS_WITH_A_CAUSE = ("UnreadableError", "OverLimitError")


def written_causes():
    """Yield the text of each cause that the source raises, or that `why_not_json` returns."""
    for file in Path(sessions_app.__file__).parent.rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_text("utf-8"))):
            if isinstance(node, ast.Call) and ast.unparse(node.func).endswith(ERRORS_WITH_A_CAUSE):
                yield from filter(None, map(literal_text, node.args))
            elif isinstance(node, ast.FunctionDef) and node.name == "why_not_json":
                yield from (literal_text(part) for part in ast.walk(node) if isinstance(part, ast.Return))


def literal_text(node):
    return "".join(str(part.value) for part in ast.walk(node) if isinstance(part, ast.Constant))


def test_every_cause_in_the_source_has_a_sentence():
    causes = list(written_causes())
    assert causes
    assert [cause for cause in causes if describe_failure(cause) == cause] == []


@pytest.mark.parametrize(
    ("cause", "words"),
    [
        ("Permission denied", "no permission"),
        ("OperationalError: database is locked", "has locked the database"),
        ("DatabaseError: database disk image is malformed", "database is damaged"),
        ("TypeError: unhashable type: 'list'", "did not expect"),
    ],
)
def test_an_error_of_the_system_or_a_library_is_put_in_plain_words(cause, words):
    assert words in describe_failure(cause)
