"""The README's two commands, with only Python and git added to the root."""

import subprocess

from tests.packaging.screens import running, xvfb
from tests.packaging.trial.root import output, say
from tools import ROOT

CLONE = "/srv/memlight"


def try_checkout(root, pictures, all_tests):
    say("Adding python3 and git")
    root.install("python3", "git")
    output("git", "clone", "--no-hardlinks", ROOT, root.outside(CLONE))

    say("./run tells a user without root what is missing")
    refused = subprocess.run(root.as_user(f"{CLONE}/run"), capture_output=True, text=True)
    assert refused.returncode == 1 and "Ask an administrator" in refused.stderr, refused.stderr

    say("./run opens the window")
    with (
        xvfb() as screen,
        running(root.as_root(f"{CLONE}/run", DISPLAY=screen.display, LANG="C.UTF-8")) as app,
    ):
        screen.wait_for_window(app, seconds=900)
        screen.wait_until_still(pictures / "checkout.png")

    arguments = [] if all_tests else ["--fast"]
    say(" ".join(["./test", *arguments]))
    assert subprocess.run(root.as_root(f"{CLONE}/test", *arguments)).returncode == 0, "tests failed"
