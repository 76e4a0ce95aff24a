"""`memlight check` and `memlight verify`."""

import os
from argparse import Namespace
from pathlib import Path

from memlight.cli.printing import report_text, say, tell
from memlight.engine.check.overview import choose_target
from memlight.engine.check.runner import check, forecast
from memlight.engine.services import Services
from memlight.files.looking import read_bytes
from memlight.model.findings import Diagnosis
from memlight.model.target import Target
from memlight.model.vocabulary import Depth, Light, SessionKind
from memlight.model.work import Job

# As monitoring plugins exit. Not knowing outranks a warning, since it may hide a failure.
_EXIT_CODES = ((Light.FAIL, 2), (Light.UNKNOWN, 3), (Light.WARN, 1))


def exit_code(diagnosis: Diagnosis) -> int:
    lights = {finding.light for finding in (*diagnosis.covered, diagnosis.first(Light.FAIL)) if finding}
    return next((code for light, code in _EXIT_CODES if light in lights), 0)


def target_of(services: Services, options: Namespace, job: Job) -> Target:
    """Also clears up after a Memlight that was killed, as every start does."""
    chosen = choose_target(services, options.profile, options.agent)
    expected = options.expect_workspace and Path(os.path.abspath(options.expect_workspace.expanduser()))
    target = Target(chosen.state_dir, chosen.agent, SessionKind(options.session_kind), expected)
    if services.store.agent(target).has_unfinished_work():
        from memlight.engine.repair.procedure import recover

        for sentence in recover(services, target, job):
            tell(sentence)
    return target


def announce(services: Services, target: Target, depth: Depth) -> None:
    for sentence in forecast(services, target, depth).sentences:
        tell(sentence)


def _check(services: Services, options: Namespace, job: Job) -> int:
    target, depth = target_of(services, options, job), Depth(options.depth)
    announce(services, target, depth)
    report = check(services, target, depth, job)
    if options.json:
        from memlight.desk import receipts

        say(receipts.dumps(receipts.issue(report.diagnosis, services.vault.signing_key())).rstrip())
    else:
        say(report_text(report))
    if services.store.agent(target).habits.load().keep_versions:
        from memlight.cli.safety_net import guard

        guard(services, report)
    return exit_code(report.diagnosis)


def _verify(services: Services, options: Namespace, job: Job) -> int:
    from memlight.desk import receipts

    try:
        content = read_bytes(options.file)
    except OSError as error:
        raise OSError(f"{options.file}: {error.strerror}") from error
    reading = receipts.read(content, services.vault.signing_key(create=False))
    say(reading.sentence)
    return 0 if reading.status is receipts.Status.INTACT else 2


COMMANDS = {"check": _check, "verify": _verify}
