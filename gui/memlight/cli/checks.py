"""`memlight check`, `memlight recall` and `memlight verify`."""

import json
from argparse import Namespace
from collections.abc import Iterator
from datetime import UTC, datetime

from msgspec import structs

from memlight.api.checks import Check, MeasureRecall
from memlight.api.updates import DismissUpdate, ForecastUpdate, ReleaseComparison, ReviewUpdate
from memlight.cli.output import lines, say, tell
from memlight.cli.report import report_text
from memlight.cli.terminal import Terminal
from memlight.desk import receipts
from memlight.files.paths import read_bytes
from memlight.model.actions import ACTIONS
from memlight.model.catalogue import headline
from memlight.model.classify import all_unknown
from memlight.model.findings import Diagnosis, worst
from memlight.model.language import _
from memlight.model.recall import AGES
from memlight.model.visible import one_line
from memlight.model.vocabulary import Action, Depth, Layer, Light, Reason, SessionKind, State
from memlight.model.work import Refused, Unreachable

# As monitoring plugins exit.
EXIT_CODES = {Light.PASS: 0, Light.NOT_APPLICABLE: 0, Light.WARN: 1, Light.FAIL: 2, Light.UNKNOWN: 3}


def exit_code(diagnosis: Diagnosis) -> int:
    counted = filter(None, (*diagnosis.covered, diagnosis.first(Light.FAIL)))
    return EXIT_CODES[worst(finding.light for finding in counted)]


def _print_receipt(terminal: Terminal, diagnosis: Diagnosis) -> None:
    say(receipts.dumps(receipts.issue(diagnosis, terminal.vault.signing_key())).rstrip())


def _unreached(options: Namespace) -> Diagnosis:
    at = datetime.now(UTC)
    findings = all_unknown(Reason.UNREACHABLE, at)
    return Diagnosis(findings, Depth(options.depth), at, session_kind=SessionKind(options.session_kind))


def _comparison_lines(comparison: ReleaseComparison) -> Iterator[str]:
    yield from (f"{comparison.title}.", *comparison.losses)
    yield from (f"  {each.path}: {each.text}" for each in comparison.passages)
    yield from comparison.others
    for repair in comparison.repairs:
        ahead = f" --as-release {repair.choices.release}" if repair.choices and repair.choices.release else ""
        yield f"{ACTIONS[repair.action].title}: memlight repair --action {repair.action}{ahead}"


def run_check(terminal: Terminal, options: Namespace) -> int:
    try:
        target = terminal.target(options)
        if (depth := Depth(options.depth)) is not Depth.FILES:  # which writes, sends and costs nothing
            terminal.announce(target, depth)
        comparison = None
        if options.as_release is not None:
            comparison = terminal.ask(ForecastUpdate(target, options.as_release or "?"))
        report = terminal.ask(Check(structs.replace(target, as_release=options.as_release), depth))
    except Unreachable:
        if options.json:  # a scheduled check still gets its receipt; the cause follows on standard error
            _print_receipt(terminal, _unreached(options))
        raise
    if options.json:
        _print_receipt(terminal, report.diagnosis)
    else:
        say(report_text(report))
    if report.was_updated and not (comparison or options.json):
        comparison = terminal.ask(ReviewUpdate(target))
        terminal.ask(DismissUpdate(target))
    if comparison:
        (tell if options.json else say)(lines("", *_comparison_lines(comparison)))
    if report.diagnosis[Layer.FILE].state is State.MEMORY_LOST and not options.json:
        say(_("To bring it back: memlight repair --action {action}", action=Action.RESTORE_MEMORY))
    return exit_code(report.diagnosis)


def run_verify(terminal: Terminal, options: Namespace) -> int:
    try:
        content = read_bytes(options.file)
    except OSError as error:
        raise OSError(f"{options.file}: {error.strerror}") from error
    reading = receipts.read(content, terminal.vault.signing_key(create=False))
    say(reading.sentence)
    return 0 if reading.status is receipts.ReceiptStatus.INTACT else 2


def run_recall(terminal: Terminal, options: Namespace) -> int:
    target = terminal.target(options)
    terminal.announce(target, Depth.RUNTIME)
    result = terminal.ask(MeasureRecall(target))
    detail = result.details[Layer.SEARCH]
    if not (recall := detail.recall):
        why = " ".join((headline(result.diagnosis[Layer.SEARCH]), *detail.sentences))
        raise Refused(_("The recall test could not be made. {why}", why=why))
    if options.json:
        halves = {"recent": recall.recent, "older": recall.older}
        say(json.dumps({key: {"tried": x.tried, "returned": x.returned} for key, x in halves.items()}))
    else:
        ages = (_("{age}: {x.returned} of {x.tried}", age=AGES[each.age], x=each) for each in recall.by_age)
        say("\n".join((one_line(recall.sentence(target.agent)), *ages)))
    return int(bool(recall.has_faded))
