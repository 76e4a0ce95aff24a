"""The safety net's part in `memlight check`. It changes neither the receipt nor the exit code."""

from memlight.checks.report import Report
from memlight.checks.safety_net import keep_version, loss
from memlight.checks.services import Services
from memlight.cli.printing import tell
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
