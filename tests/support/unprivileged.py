"""The command line, run so that permission bits count, even for root."""

import json
import os
import subprocess
import sys


def memlight(home, *arguments):
    rights = "-dac_override,-dac_read_search"
    prefix = ["setpriv", f"--bounding-set={rights}", f"--inh-caps={rights}"] if os.geteuid() == 0 else []
    command = [*prefix, sys.executable, "-m", "memlight", *arguments]
    return subprocess.run(command, env=home.env, capture_output=True, text=True, timeout=120)


def layers(home):
    return {layer["id"]: layer for layer in json.loads(memlight(home, "check", "--json").stdout)["layers"]}
