import plistlib
import subprocess

import pytest

from memlight import __version__
from tests.packaging.same_app import assert_diagnoses, assert_has_all_resources, launcher_environment
from tests.packaging.screens import running, wait_for

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("packaging")]


@pytest.fixture(scope="module")
def contents(dist, tmp_path_factory):
    volume = tmp_path_factory.mktemp("volume")
    (image,) = dist.glob("*.dmg")
    subprocess.run(["hdiutil", "attach", "-nobrowse", "-readonly", "-mountpoint", volume, image], check=True)
    yield volume / "Memlight.app/Contents"
    subprocess.run(["hdiutil", "detach", "-force", volume], check=True)


def test_the_app_in_the_image_is_whole(contents):
    subprocess.run(["codesign", "--verify", "--deep", "--strict", contents.parent], check=True)
    assert plistlib.loads((contents / "Info.plist").read_bytes())["CFBundleShortVersionString"] == __version__
    assert_has_all_resources(contents / "Resources/memlight")
    assert "LESSER GENERAL PUBLIC" in (contents / "Resources/THIRD-PARTY-NOTICES.txt").read_text()
    assert_diagnoses(contents / "MacOS/memlight")


def test_the_window_starts_on_cocoa(contents, tmp_path):
    log = tmp_path / "log"
    environment = launcher_environment(
        tmp_path, QT_LOGGING_RULES="qt.qpa.window=true", QT_FORCE_STDERR_LOGGING="1"
    )
    with (
        log.open("w") as errors,
        running([contents / "MacOS/memlight"], env=environment, stderr=errors) as app,
    ):
        wait_for("the window", lambda: app.poll() is not None or "QCocoaWindow" in log.read_text())
        assert app.poll() is None, log.read_text()
