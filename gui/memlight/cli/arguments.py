"""The commands and options of the command line."""

import argparse
import os
import sys
from collections.abc import Callable, Sequence
from datetime import date
from pathlib import Path
from typing import NoReturn

from memlight import __version__
from memlight.desk.machines.machine import Machine
from memlight.model.language import _
from memlight.model.visible import one_line
from memlight.model.vocabulary import Action, Depth, SessionKind

WRONG_USAGE = 64


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.print_usage(sys.stderr)
        self.exit(WRONG_USAGE, f"{self.prog}: {one_line(message)}\n")


def _folder(written: str) -> Path:
    try:
        return Path(os.path.abspath(Path(written).expanduser()))
    except RuntimeError:
        message = _("there is no home folder for “{name}”", name=written.partition("/")[0])
        raise argparse.ArgumentTypeError(message) from None


def _step(field: str) -> Callable[[str], str]:
    """Makes the parser of one option that leads to another machine."""

    def checked(written: str) -> str:
        if fault := Machine(**{field: written}).fault() if written else _("it is empty"):
            raise argparse.ArgumentTypeError(fault)
        return written

    return checked


def _add_target(command: argparse.ArgumentParser) -> None:
    command.add_argument("--profile", metavar="NAME", help=_("default: the one that OpenClaw would use"))
    command.add_argument("--agent", metavar="ID", help=_("default: the profile’s default agent"))
    command.add_argument("--session-kind", choices=_values(*SessionKind), default=SessionKind.MAIN)
    command.add_argument("--expect-workspace", metavar="DIR", type=_folder, help=_("the intended folder"))
    for option, field, metavar, purpose in (
        ("--host", "host", "SSH_HOST", _("the machine that the agent runs on, as for ssh")),
        ("--as-user", "account", "USER", _("the user to switch to there, with sudo")),
        ("--container", "container", "NAME", _("its Docker or Podman container")),
    ):
        command.add_argument(option, dest=field, metavar=metavar, type=_step(field), help=purpose)


def _values(*members: Action | Depth | SessionKind) -> list[str]:
    return [member.value for member in members]


def _check(command: argparse.ArgumentParser) -> None:
    command.add_argument("--depth", choices=_values(*Depth), default=Depth.FILES)
    command.add_argument("--json", action="store_true", help=_("print the receipt"))
    command.add_argument(
        "--as-release", metavar="VERSION", help=_("predict for this newer release of OpenClaw")
    )
    _add_target(command)


def _repair(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "--action", metavar="ID", choices=_values(*Action), help=_("default: the smallest that fits")
    )
    command.add_argument("--depth", choices=_values(Depth.RUNTIME, Depth.SESSION))
    command.add_argument("--as-release", metavar="VERSION", help=_("the release that it prepares for"))
    command.add_argument("--record", metavar="ID", help=_("the tracked record that is meant"))
    command.add_argument(
        "--choose", metavar="CHOICE", action="append", default=[], help=_("as the preview lists them")
    )
    command.add_argument("--json", action="store_true", help=_("print the outcome with both receipts"))
    _change(command)


def _trace(command: argparse.ArgumentParser) -> None:
    command.add_argument("words", metavar="WORDS", nargs="+", help=_("a few words of what was forgotten"))
    command.add_argument("--depth", choices=_values(Depth.FILES, Depth.RUNTIME), default=Depth.FILES)
    command.add_argument("--json", action="store_true", help=_("print the matches, each with its verdict"))
    command.add_argument(
        "--ask", metavar="QUESTION", help=_("also put this to the agent’s model, at its cost")
    )
    _add_target(command)


def _chats(command: argparse.ArgumentParser) -> None:
    command.add_argument("--dismiss", metavar="ID", help=_("take one off the list"))
    command.add_argument("--reading", choices=("on", "off"), help=_("whether this agent’s chats are read"))
    _add_target(command)


def _day(written: str) -> date:
    try:
        return date.fromisoformat(written)
    except ValueError:
        raise argparse.ArgumentTypeError(_("it is not a date of the form 2027-03-31")) from None


def _changes(command: argparse.ArgumentParser) -> None:
    command.add_argument("--since", metavar="DATE", type=_day, help=_("default: those not yet kept"))
    command.add_argument("--keep-all", action="store_true", help=_("afterwards, mark them all as seen"))
    command.add_argument("--json", action="store_true", help=_("print each change, with its author"))
    _add_target(command)


def _review(command: argparse.ArgumentParser) -> None:
    command.add_argument("--json", action="store_true", help=_("print each finding’s kind and place"))
    _add_target(command)


def _recall(command: argparse.ArgumentParser) -> None:
    command.add_argument("--json", action="store_true", help=_("print the counts"))
    _add_target(command)


def _change(command: argparse.ArgumentParser) -> None:
    command.add_argument("--yes", action="store_true", help=_("without it, only the preview is shown"))
    _add_target(command)


def _backup(command: argparse.ArgumentParser) -> None:
    command.add_argument("file", metavar="FILE", type=_folder)
    _add_target(command)


def _restore(command: argparse.ArgumentParser) -> None:
    command.add_argument("file", metavar="FILE", type=_folder)
    command.add_argument(
        "--from", dest="source", metavar="NAME", help=_("the one agent to take from the backup")
    )
    command.add_argument(
        "--choose", metavar="CHOICE", action="append", default=[], help=_("as the preview lists them")
    )
    command.add_argument("--reviewed", action="store_true", help=_("your word that the quoted text is yours"))
    command.add_argument("--json", action="store_true", help=_("print the outcome with both receipts"))
    _change(command)


def _verify(command: argparse.ArgumentParser) -> None:
    command.add_argument("file", metavar="FILE", type=Path)


_COMMANDS = {
    "check": (_("find the first layer that fails"), _check),
    "repair": (_("preview the smallest repair, or make it and prove it"), _repair),
    "trace": (_("follow one memory through the layers"), _trace),
    "changes": (_("list what the agent learned, changed and dropped"), _changes),
    "chats": (_("list what was meant for memory lately and is in no file"), _chats),
    "review": (_("find what clutters or endangers the memory"), _review),
    "recall": (_("count how many noted things a search gives back, by age"), _recall),
    "backup": (_("save the memory of all agents in one zip file"), _backup),
    "restore": (_("add what a backup has and the memory lacks"), _restore),
    "undo": (_("take the last repair back"), _change),
    "verify": (_("check a receipt’s signature"), _verify),
}


def parse(argv: Sequence[str]) -> argparse.Namespace:
    description = _("Finds out why an OpenClaw agent forgets. With no command, it opens the window.")
    parser = _Parser(prog="memlight", description=description, allow_abbrev=False)
    parser.add_argument("--version", action="version", version=f"memlight {__version__}")
    parser.add_argument("--background", action="store_true", help=_("start in the tray, with no window"))
    commands = parser.add_subparsers(dest="command", metavar=f"{{{','.join(_COMMANDS)}}}")
    for name, (purpose, add_options) in _COMMANDS.items():
        add_options(commands.add_parser(name, help=purpose, description=purpose, allow_abbrev=False))
    options = parser.parse_args(argv)
    if options.command == "check" and options.as_release is not None and options.depth != Depth.FILES:
        parser.error(_("--as-release predicts from the files, so it takes no other --depth"))
    return options
