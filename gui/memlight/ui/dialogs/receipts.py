"""What may leave the machine: a saved receipt and a copied report. And a receipt that comes back."""

from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QFileDialog, QWidget

from memlight.desk import receipts
from memlight.desk.receipts import ReadReceipt, ReceiptStatus
from memlight.model.findings import Diagnosis, Finding
from memlight.model.language import _
from memlight.model.work import Job, Refused
from memlight.ui.dialogs.sheet import Sheet, pick_path, tell
from memlight.ui.health.lights import Lights
from memlight.ui.state.agent_list import AgentListModel
from memlight.ui.widgets.basic import Button, label, table
from memlight.ui.widgets.text_view import TextView
from memlight.ui.wording.findings import RECEIPT_LIMITS, moment
from memlight.ui.wording.headline import standing_of
from memlight.ui.wording.looks import Shape

_FILTER = _("Receipts (*.json)")
_HOLDS = _("States, counts, times and random ids. No note text, no path and no name.")


class SaveReceipt(Sheet):
    def __init__(self, parent: QWidget, agent_list: AgentListModel, diagnosis: Diagnosis) -> None:
        super().__init__(parent, "saveReceiptDialog", _("Save a receipt"), width=620)
        self._worker = agent_list.worker
        self._name = f"memlight-receipt-{diagnosis.checked_at.astimezone():%Y-%m-%d-%H%M}.json"

        def issue(job: Job) -> tuple[str, str | None]:
            job.step(_("Asking the keyring for the signing key"))
            key = agent_list.vault.signing_key()
            text = receipts.dumps(receipts.issue(diagnosis, key))
            return text, None if isinstance(key, bytes) else receipts.why_no_key(key)

        self.work(self._worker, issue, self._show, partial(self.say_stopped, _("No receipt could be made")))
        self.fit(540)

    def _show(self, issued: tuple[str, str | None]) -> None:
        text, unsigned = issued
        if unsigned:
            signature = _("Unsigned, so nobody can tell later whether it was altered. {why}", why=unsigned)
        else:
            signature = _("Signed with a key that stays in this computer’s keyring.")
        facts = table((_("Signature"), signature), (_("Holds"), _HOLDS), (_("Limits"), RECEIPT_LIMITS))
        self.set_page(facts, TextView(_("The receipt"), text), fill=True)
        self.offer(_("Save…"), partial(self._pick, text))

    def _pick(self, text: str) -> None:
        dialog = pick_path(self, _("Save a receipt"), QFileDialog.FileMode.AnyFile, partial(self._save, text))
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setNameFilter(_FILTER)
        dialog.setDefaultSuffix("json")
        dialog.selectFile(self._name)
        dialog.open()

    def _save(self, text: str, path: Path) -> None:
        def write(job: Job) -> None:
            try:
                path.write_text(text + "\n", encoding="utf-8")
            except OSError as error:
                raise Refused(f"{path}: {error.strerror}") from error

        again = Button(_("Save elsewhere…"), partial(self._pick, text), kind="accent", name="yes")

        def refused(message: str) -> None:
            self.say_stopped(_("The receipt was not saved"), message, again)

        self.work(self._worker, write, lambda written: self.accept(), refused, changes_things=True)


class CopyReport(Sheet):
    def __init__(self, parent: QWidget, diagnosis: Diagnosis) -> None:
        intro = _("For a forum or a bug report. This is all of it: no note text, no path and no name.")
        super().__init__(parent, "copyReportDialog", _("Copy a report"), intro, width=680)
        self._text = receipts.summary(diagnosis, standing_of(diagnosis).sentence)
        self.set_page(TextView(_("The report"), self._text, name="report"), fill=True)
        self.offer(_("Copy"), self._copy)
        self.fit(540)

    def _copy(self) -> None:
        QGuiApplication.clipboard().setText(self._text)
        self.accept()


def pick_receipt(parent: QWidget, agent_list: AgentListModel) -> None:
    mode = QFileDialog.FileMode.ExistingFile
    dialog = pick_path(parent, _("Open a receipt"), mode, partial(open_receipt, parent, agent_list))
    dialog.setNameFilters([_FILTER, _("All files (*)")])
    dialog.open()


def open_receipt(parent: QWidget, agent_list: AgentListModel, path: Path) -> None:
    def read(job: Job) -> ReadReceipt:
        try:
            if not path.is_file():  # reading a pipe would never end
                raise Refused(_("{path} is not a file.", path=path))
            with path.open("rb") as file:
                data = file.read(receipts.MAX_BYTES + 1)
        except OSError as error:
            raise Refused(f"{path}: {error.strerror}") from error
        reading = receipts.read(data, agent_list.vault.signing_key(create=False))
        if reading.status is ReceiptStatus.NOT_A_RECEIPT:
            raise Refused(reading.sentence)
        return reading

    agent_list.worker.start(
        read, partial(_show_reading, parent), partial(tell, parent, _("This file cannot be shown"))
    )


def _claims(reading: ReadReceipt) -> tuple[QWidget, QWidget]:
    lights = Lights(opens=False)
    when = reading.checked_at or datetime.now(UTC)
    for read in reading.layers:
        finding = Finding(read.layer, read.light, read.state, read.confidence, when, read.reason)
        lights.rows[read.layer].show_finding(finding)
    made = _("Checked {when}. ", when=moment(when)) if reading.checked_at else ""
    return lights, label(made + RECEIPT_LIMITS, scale=0.92, muted=True)


def _show_reading(parent: QWidget, reading: ReadReceipt) -> None:
    title, shape = {
        ReceiptStatus.INTACT: (_("This receipt is intact"), Shape.PASS),
        ReceiptStatus.ALTERED: (_("This receipt was altered"), Shape.FAIL),
        ReceiptStatus.UNSIGNED: (_("This receipt is unsigned"), Shape.UNKNOWN),
    }.get(reading.status, (_("This receipt’s signature could not be checked"), Shape.UNKNOWN))
    # What an altered one claims is no evidence, so it gets no lights.
    is_altered = reading.status is ReceiptStatus.ALTERED
    sheet = Sheet(parent, "receipt", title, width=560 if is_altered else 880)
    sheet.set_heading(title, reading.sentence, shape)
    if not is_altered:
        sheet.set_page(*_claims(reading))
    sheet.set_buttons(sheet.cancel_button(_("Close")))
    sheet.fit()
    sheet.open()
