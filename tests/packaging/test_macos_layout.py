"""The decisions of the macOS build, which any system can check."""

import plistlib
from pathlib import Path

import pytest
from installers import BuildError, contents, macos
from PySide6.QtGui import QImageReader

from memlight import __version__
from tests.support.homes import write

SIGNING = {macos.IDENTITY: "Developer ID Application: Test"}
NOTARY = {"APPLE_ID": "account", "APPLE_TEAM_ID": "team", "APPLE_APP_PASSWORD": "secret"}


def steps(environment):
    return [
        " ".join(command[:2]) for command in macos.image_commands(Path("in"), Path("out.dmg"), environment)
    ]


def test_the_bundle_has_a_version_a_floor_and_an_icon_in_every_size(qapp, tmp_path):
    options = macos.bundle_options(tmp_path)
    info = plistlib.loads(plistlib.dumps(options["info_plist"]))
    assert (info["CFBundleVersion"], info["LSMinimumSystemVersion"]) == (__version__, "13.0")
    assert info["NSLocalNetworkUsageDescription"]
    reader = QImageReader(options["icon"])
    widths = {reader.read().width() for index in range(reader.imageCount()) if reader.jumpToImage(index)}
    assert widths == {16, 32, 64, 128, 256, 512, 1024}


def test_the_image_holds_the_app_the_licences_and_a_place_to_drop_it(tmp_path):
    write(tmp_path / "Memlight.app/Contents/MacOS/memlight", "program")
    (tmp_path / "Memlight.app/Contents/Resources").mkdir()
    folder = macos.lay_out(tmp_path / "Memlight.app", write(tmp_path / "NOTICES.txt", ""), tmp_path / "image")
    assert {path.name for path in folder.iterdir()} == {
        "Memlight.app",
        "Applications",
        "LICENSE",
        "NOTICES.txt",
    }
    assert (folder / "Applications").readlink() == Path("/Applications")
    assert (folder / "Memlight.app/Contents/MacOS/memlight").read_text() == "program"
    assert {path.name for path in folder.glob("Memlight.app/Contents/Resources/*")} == {
        "LICENSE",
        "NOTICES.txt",
    }


def test_empty_credentials_count_as_none():
    empty = dict.fromkeys(SIGNING | NOTARY, "")
    assert steps(empty) == ["codesign --force", "codesign --verify", "hdiutil create"]
    assert macos.signing_options(empty) == {}


def test_with_credentials_the_image_is_signed_notarised_and_stapled():
    assert steps(SIGNING)[3:] == ["codesign --timestamp"]
    assert steps(SIGNING | NOTARY)[3:] == ["codesign --timestamp", "xcrun notarytool", "xcrun stapler"]
    assert plistlib.loads(Path(macos.signing_options(SIGNING)["entitlements_file"]).read_bytes())
    assert {SIGNING[macos.IDENTITY], "runtime", "--timestamp"} < {*macos.signing_command([], SIGNING)}


def test_half_of_the_credentials_stops_the_build():
    with pytest.raises(BuildError, match="APPLE_TEAM_ID, APPLE_APP_PASSWORD"):
        steps(SIGNING | {"APPLE_ID": "account"})


def test_pruning_keeps_cocoa_and_the_frameworks():
    kept = [
        ("PySide6/Qt/plugins/platforms/libqcocoa.dylib", "/from", "BINARY"),
        ("PySide6/Qt/plugins/imageformats/libqsvg.dylib", "/from", "BINARY"),
        ("PySide6/Qt/lib/QtGui.framework/Versions/A/QtGui", "/from", "BINARY"),
    ]
    dropped = [("PySide6/Qt/plugins/imageformats/libqtiff.dylib", "/from", "BINARY")]
    link = [("QtGui", "PySide6/Qt/lib/QtGui.framework/Versions/A/QtGui", "SYMLINK")]
    assert contents.prune(kept + dropped, link, "darwin") == (kept, link)
