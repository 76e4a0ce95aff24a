"""The safety net's part in `memlight check`. It changes neither the receipt nor the exit code."""

from memlight.cli.printing import tell
from memlight.engine.check.report import Report
from memlight.engine.services import Services
from memlight.engine.watch.safety_net import keep_version, loss
from memlight.model.language import _
from memlight.model.vocabulary import Action
from memlight.model.work import Refused


def guard(services: Services, report: Report) -> None:
    try:
        if lost := loss(services, report):
            tell(lost.sentence)
            tell(
                _("To bring it back: memlight repair --action {action}").format(action=Action.RESTORE_MEMORY)
            )
        keep_version(services, report)
    except Refused as cause:
        tell(f"memlight: {cause}")
