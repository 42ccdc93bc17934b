"""A session to export, and a way to export it."""

from sessions_app.demo.builder import DshLog, bash, edit, plan


def cart_log():
    """Return a log with reasoning, parallel calls, a failure, an edit, a todo list and a rejected call."""
    log = DshLog().title("Fix the cart").turn("Round the total")
    log.step(bash("pytest", "1 failed", 1, ms=900), bash("ls", "cart.py", ms=1200), think="Wait, it truncates.")
    log.step(edit("cart.py", "int(x)", "round(x)"), plan(("Round", "completed")))
    log.step(bash("rm -rf /cache", "refused", approval="rejected", reason="outside the workspace"))
    return log.step(say="It rounds now.").end()


def exported(app, format="html", *options):
    """Return what the export command prints for the session s1."""
    return app.run("export", "s1", "--format", format, *options).out
