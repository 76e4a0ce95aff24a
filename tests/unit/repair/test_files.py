import os

import pytest

from memlight.engine.repair.plan.files import MAX_BYTES, change, state_of
from memlight.model.steps import Regular, Symlink
from memlight.model.work import Refused


def test_a_link_is_not_followed_but_its_folder_is_resolved(tmp_path):
    real = tmp_path.resolve() / "real"
    real.mkdir()
    (real / "MEMORY.md").symlink_to("other.md")
    (tmp_path / "alias").symlink_to(real)
    step = change("copy", tmp_path / "alias/MEMORY.md", b"text")
    assert (step.path, step.before, step.after) == (
        real / "MEMORY.md",
        Symlink("other.md"),
        Regular(b"text", 0o600),
    )


def make_huge(path):
    path.touch()
    os.truncate(path, MAX_BYTES + 1)


@pytest.mark.parametrize(
    ("make", "cause"), [(os.mkdir, "folder"), (os.mkfifo, "ordinary"), (make_huge, "64 MB")]
)
def test_what_cannot_be_copied_is_refused(tmp_path, make, cause):
    make(tmp_path / "thing")
    with pytest.raises(Refused, match=f"thing is .*{cause}"):
        state_of(tmp_path / "thing")
