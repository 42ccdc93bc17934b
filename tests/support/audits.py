"""Small sessions, and what the audit says of them."""

from sessions_app.demo.builder import DshLog, bash, edit

PASSING = bash("pytest -q", "3 passed in 1s")
FAILING = bash("pytest -q", "FAILED t.py::a\n1 failed in 1s", 1)
EDIT = edit("cart.py", "a\n", "b\nc\n")


def one_turn_log(*calls, key="s1", answer="Done.", **options):
    """Return the log of one turn that makes these calls and gives this answer."""
    return DshLog(key, **options).exchange("Fix the cart", *calls, answer=answer)


def audit_nodes(app, type, **params):
    """Return the audit's nodes of one type for the session s1."""
    return [node for block in app.of("s1", "audit", type=type, **params) for node in block["nodes"]]


def risks(app):
    """Return the rule of each risk in the session s1."""
    return [node["rule"] for node in audit_nodes(app, "risk")]
