"""`autograder doctor`."""

import typer

from autograder.cli.terminal import say
from autograder.errors import UserError

app = typer.Typer()


@app.command()
def doctor() -> None:
    """Say what confinement this machine offers, by trying it."""
    import platform

    from autograder.sandbox import landlock, parent, seccomp
    from autograder.sandbox.doctor import examine

    say(f"{platform.system()} {platform.release()}, Python {platform.python_version()}")
    version = landlock.version()
    say(f"Landlock: using version {version}" if version else "Landlock: no")
    say(f"seccomp: {'yes' if seccomp.available() else 'no'}")
    findings = examine()
    if not findings.works:
        raise UserError("Even harmless code fails in the sandbox here, so nothing can be graded.")
    for attempt, stopped in findings.stopped.items():
        verdict = "stopped" if stopped else "NOT STOPPED"
        say(f"  {verdict:12} {attempt}")
    parent.require_confinement()
    if not all(findings.stopped.values()):
        raise UserError("Students' code would not be fully confined on this machine.")
    say("Students' code is confined on this machine.")
