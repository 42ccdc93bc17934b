"""Small sessions, and what the audit says of them."""

from sessions_app.demo.builder import DshLog, bash, edit

PASSING, FAILING = bash("pytest -q", "3 passed in 1s"), bash("pytest -q", "FAILED t.py::a\n1 failed in 1s", 1)
EDIT = edit("cart.py", "a\n", "b\nc\n")


def run(*calls, key="s1", answer="Done.", **options):
    return DshLog(key, **options).exchange("Fix the cart", *calls, answer=answer)


def nodes(app, type, **params):
    return [node for block in app.of("s1", "audit", type=type, **params) for node in block["nodes"]]


def risks(app):
    return [node["rule"] for node in nodes(app, "risk")]
