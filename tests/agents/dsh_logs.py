"""Small DSH logs."""

from sessions_app.demo.builder import DshLog, bash, edit, plan, read


def eventful(version=4):
    """Return a log that uses most of the format."""
    log = DshLog("root", version=version).exchange("inherited").fork("s1")
    log.turn("修复 the cart").retry("busy", 500, said="so").step(
        read("a.py", "one"), plan(("x", "pending")), think="hm"
    )
    log.step(bash("rm x", "denied", approval="rejected"), edit("a.py", "one", "two"), say="Editing.").end()
    return log.compact("summary").turn("again").step(bash("sleep 9", None))
