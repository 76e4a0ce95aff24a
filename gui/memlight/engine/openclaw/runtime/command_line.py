"""Runs OpenClaw's command line for one profile."""

import json
import os
import re
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from memlight.engine.openclaw.agent.installation import Installation
from memlight.engine.openclaw.config.loader import as_list, as_text, dig
from memlight.engine.openclaw.discovery.program import search_folders
from memlight.engine.openclaw.errors import CheckUnavailable
from memlight.engine.openclaw.runtime import process
from memlight.engine.openclaw.runtime.answers import failure, json_in
from memlight.files.paths import is_folder
from memlight.model.vocabulary import Reason
from memlight.model.work import Job

# Patience scales these.
ANSWER_SECONDS = 180
INDEX_SECONDS = 3600
_GRACE_SECONDS = 20


def _is_answer(output: bytes) -> bool:
    # OpenClaw indents its answers, which tells them from one-line JSON in a log.
    return (
        output.rstrip().endswith((b"\n}", b"\n]")) and json_in(output.decode("utf-8", "replace")) is not None
    )


def _failure(done: process.ProcessResult, answer: Any) -> CheckUnavailable:
    issues = [f"{dig(issue, 'path')}: {dig(issue, 'message')}" for issue in as_list(dig(answer, "issues"))]
    said = as_text(dig(answer, "error", "message")) or as_text(dig(answer, "error"))
    printed = re.sub(r"\x1b\[[0-9;]*m", "", done.stderr or done.stdout).strip()[-600:]
    message = "; ".join(issues) or said or printed or f"exit {done.code}"
    invalid = issues or re.search(r"config (is )?invalid|invalid config", f"{said} {printed}", re.I)
    return failure(message, Reason.CONFIG_UNREADABLE if invalid else Reason.OPENCLAW_FAILED)


class CommandLine:
    def __init__(self, installation: Installation, scratch: Path, patience: float) -> None:
        self._installation, self._scratch, self.patience = installation, scratch, patience

    @contextmanager
    def using(self, config: Mapping[str, Any], *, apart: bool = False) -> Iterator[dict[str, str]]:
        """The variables that make OpenClaw use `config`, and if `apart` a throw-away state folder."""
        with tempfile.TemporaryDirectory(dir=self._scratch, ignore_cleanup_errors=True) as folder:
            path = Path(folder, "openclaw.json")
            path.write_text(json.dumps(config))
            state = Path(folder, "state") if apart else self._installation.profile.state_dir
            yield {"OPENCLAW_CONFIG_PATH": str(path), "OPENCLAW_STATE_DIR": str(state)}

    def _run(
        self, job: Job, arguments: tuple[str, ...], env: Mapping[str, str], seconds: float
    ) -> process.ProcessResult:
        program, profile = self._installation.program, self._installation.profile
        if program is None:
            raise CheckUnavailable(Reason.OPENCLAW_NOT_FOUND)
        # An npm launcher needs the `node` that stands beside it.
        served = profile.service.program_folders if profile.service else []
        folders = [program.path.parent, *served, *search_folders(self._installation.environ), Path("/bin")]
        full = {**profile.env, "PATH": os.pathsep.join(map(str, folders)), "NO_COLOR": "1"}
        # With this, the command would be about some other set-up than the files here.
        full.pop("OPENCLAW_CONTAINER", None)
        if profile.env.get("OPENCLAW_PROFILE", "default") != "default":
            full["OPENCLAW_CONFIG_PATH"] = str(profile.config_path)
            full["OPENCLAW_STATE_DIR"] = str(profile.state_dir)
        return process.run(
            [str(program.path), *arguments],
            {**full, **env, "OPENCLAW_NO_AUTO_UPDATE": "1"},
            profile.working_folder if is_folder(profile.working_folder) else self._scratch,
            job,
            seconds=seconds * self.patience,
            answered=lambda output: _is_answer(output) or b"Memory index updated" in output,
            grace=_GRACE_SECONDS * self.patience,
        )

    def ask(self, job: Job, *arguments: str, env: Mapping[str, str] | None = None) -> Any:
        done = self._run(job, (*arguments, "--json"), env or {}, ANSWER_SECONDS)
        answer = json_in(done.stdout)
        if answer is None and self._installation.release.traits.answers_on_stderr:
            answer = json_in(done.stderr)
        if done.code or dig(answer, "ok") is False or dig(answer, "valid") is False:
            raise _failure(done, answer)
        if answer is None:
            raise CheckUnavailable(Reason.ANSWER_NOT_UNDERSTOOD, (done.stdout or done.stderr).strip()[-300:])
        return answer

    def index(self, job: Job, agent: str, *, rebuild: bool) -> None:
        done = self._run(
            job, ("memory", "index", f"--agent={agent}", *(["--force"] if rebuild else [])), {}, INDEX_SECONDS
        )
        if done.code:
            raise _failure(done, None)

    def validate(self, job: Job, config: Mapping[str, Any] | None = None) -> None:
        """Raises with OpenClaw's own reason. Without `config`, it is the one on disk."""
        if config is None:
            self.ask(job, "config", "validate")
            return
        with self.using(config) as env:
            self.ask(job, "config", "validate", env=env)
