"""Tries the installers in dist/, or this checkout's two commands, in a bare Debian 12 root."""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

from memlight import __version__
from tests.packaging.trial.checkout import try_checkout
from tests.packaging.trial.installers import try_installers
from tests.packaging.trial.machines import try_another_machine
from tests.packaging.trial.root import Root, output, pristine, say
from tests.support.cache import FOLDER
from tests.support.openclaw import install
from tools import ROOT

DIST = ROOT / "dist"
PICTURES = ROOT / "build" / "bare-root"


def outside(options):
    """Deletes the root only after the namespace, with its mounts and processes, has ended."""
    if not options.checkout:
        if not any(DIST.glob(f"memlight_{__version__}_*.deb")):
            subprocess.run([ROOT / "packaging/build"], check=True)
        install.package()
    bare = pristine()
    PICTURES.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="trial-", dir=FOLDER) as scratch:
        folder = Path(scratch, "root")
        output("cp", "--archive", bare, folder)
        private = ["unshare", "--mount", "--propagation", "private", "--pid", "--mount-proc", "--kill-child"]
        # As the first process, a shell reaps the orphans that Python would leave as zombies.
        first = ["sh", "-c", '"$@"; exit $?', "sh"]
        again = [sys.executable, "-m", __package__, *sys.argv[1:], "--root", folder]
        return subprocess.run([*private, *first, *again], stdin=subprocess.DEVNULL).returncode


def inside(options):
    root = Root(options.root)
    if options.checkout:
        try_checkout(root, PICTURES, options.all_tests)
    elif options.machine:
        try_another_machine(root, DIST, PICTURES)
    else:
        try_installers(root, DIST, PICTURES)
    say(f"All of it worked. Pictures are in {PICTURES}")
    return 0


parser = argparse.ArgumentParser(prog="packaging/try-bare-root", description=__doc__)
parser.add_argument("--checkout", action="store_true", help="try ./run and ./test --fast on the last commit")
parser.add_argument("--all-tests", action="store_true", help="like --checkout, with the whole of ./test")
parser.add_argument("--machine", action="store_true", help="try the .deb on an agent behind ssh")
parser.add_argument("--root", type=Path, help=argparse.SUPPRESS)
arguments = parser.parse_args()
arguments.checkout |= arguments.all_tests
sys.exit(inside(arguments) if arguments.root else outside(arguments))
