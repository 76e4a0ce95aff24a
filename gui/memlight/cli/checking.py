"""`memlight check` and `memlight verify`."""

from argparse import Namespace

from memlight.api.checking import Check
from memlight.cli.printing import report_text, say
from memlight.cli.terminal import Terminal
from memlight.files.looking import read_bytes
from memlight.model.findings import Diagnosis, worst
from memlight.model.language import _
from memlight.model.vocabulary import Action, Depth, Layer, Light, State

# As monitoring plugins exit.
EXIT_CODES = {Light.PASS: 0, Light.NOT_APPLICABLE: 0, Light.WARN: 1, Light.FAIL: 2, Light.UNKNOWN: 3}


def exit_code(diagnosis: Diagnosis) -> int:
    counted = filter(None, (*diagnosis.covered, diagnosis.first(Light.FAIL)))
    return EXIT_CODES[worst(finding.light for finding in counted)]


def _check(terminal: Terminal, options: Namespace) -> int:
    target = terminal.target(options)
    report = terminal.ask(Check(target, terminal.announce(target, Depth(options.depth))))
    if options.json:
        from memlight.desk import receipts

        say(receipts.dumps(receipts.issue(report.diagnosis, terminal.vault.signing_key())).rstrip())
    else:
        say(report_text(report))
    if report.diagnosis[Layer.FILE].state is State.MEMORY_LOST and not options.json:
        say(_("To bring it back: memlight repair --action {action}").format(action=Action.RESTORE_MEMORY))
    return exit_code(report.diagnosis)


def _verify(terminal: Terminal, options: Namespace) -> int:
    from memlight.desk import receipts

    try:
        content = read_bytes(options.file)
    except OSError as error:
        raise OSError(f"{options.file}: {error.strerror}") from error
    reading = receipts.read(content, terminal.vault.signing_key(create=False))
    say(reading.sentence)
    return 0 if reading.status is receipts.Status.INTACT else 2


COMMANDS = {"check": _check, "verify": _verify}
