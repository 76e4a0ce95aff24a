"""Memlight.app in a disk image, signed and notarised when the environment holds credentials."""

import os
import platform
import shutil
from collections.abc import Mapping
from pathlib import Path

from installers import APP_ID, LICENCE, SOURCES, BuildError, icons, run
from memlight import __version__

APP_NAME = "Memlight.app"
OLDEST_MACOS = "13.0"
IDENTITY = "MACOS_SIGNING_IDENTITY"
_NOTARY_OPTIONS = {"APPLE_ID": "--apple-id", "APPLE_TEAM_ID": "--team-id", "APPLE_APP_PASSWORD": "--password"}

Command = list[str | Path]


def platform_name() -> str:
    return f"macos-{platform.machine()}"


def signing_options(environment: Mapping[str, str] = os.environ) -> dict[str, str]:
    """Given an identity, PyInstaller signs with the hardened runtime; without one it signs ad hoc."""
    if not environment.get(IDENTITY):
        return {}
    return {
        "codesign_identity": environment[IDENTITY],
        "entitlements_file": str(SOURCES / "macos/entitlements.plist"),
    }


def signing_command(paths: list[Path], environment: Mapping[str, str]) -> Command:
    """Signs as PyInstaller does, for what is changed or packed after it has run."""
    if not (options := signing_options(environment)):
        return ["codesign", "--force", "--sign", "-", *paths]
    hardened = ["--timestamp", "--options", "runtime", "--entitlements", options["entitlements_file"]]
    return ["codesign", "--force", "--sign", options["codesign_identity"], *hardened, *paths]


def bundle_options(work: Path) -> dict[str, object]:
    icon = work / "memlight.icns"
    icon.write_bytes(icons.icns())
    info = {
        "CFBundleDisplayName": "Memlight",
        "CFBundleName": "Memlight",
        "CFBundleVersion": __version__,
        "LSApplicationCategoryType": "public.app-category.utilities",
        "LSMinimumSystemVersion": OLDEST_MACOS,
        "NSHighResolutionCapable": True,
        "NSHumanReadableCopyright": "The Memlight authors. MIT licence.",
        "NSLocalNetworkUsageDescription": "Memlight checks the agents on machines that you add.",
        "NSPrincipalClass": "NSApplication",
        "NSRequiresAquaSystemAppearance": False,
    }
    for place in (
        "DesktopFolder",
        "DocumentsFolder",
        "DownloadsFolder",
        "NetworkVolumes",
        "RemovableVolumes",
    ):
        info[f"NS{place}UsageDescription"] = "Memlight checks the memory files that an agent keeps there."
    return {
        "name": APP_NAME,
        "icon": str(icon),
        "bundle_identifier": APP_ID,
        "version": __version__,
        "info_plist": info,
    }


def disk_image(app: Path, notices: Path, work: Path) -> Path:
    image = work / f"Memlight-{__version__}-{platform_name()}.dmg"
    for command in image_commands(lay_out(app, notices, work / "image"), image, os.environ):
        run(*command)
    return image


def lay_out(app: Path, notices: Path, folder: Path) -> Path:
    """Moves the app, since a copy could lose the attributes that hold its signature."""
    folder.mkdir()
    app.rename(folder / app.name)
    (folder / "Applications").symlink_to("/Applications")
    for licence in (notices, LICENCE):
        shutil.copy(licence, folder)
        shutil.copy(licence, folder / app.name / "Contents/Resources")  # only the app is installed
    return folder


def image_commands(folder: Path, image: Path, environment: Mapping[str, str]) -> list[Command]:
    identity = environment.get(IDENTITY)
    commands: list[Command] = [
        signing_command([folder / APP_NAME], environment),  # the licences have broken its seal
        ["codesign", "--verify", "--deep", "--strict", folder / APP_NAME],
        [
            "hdiutil",
            "create",
            "-volname",
            "Memlight",
            "-fs",
            "HFS+",
            "-format",
            "ULMO",
            "-srcfolder",
            folder,
            image,
        ],
    ]
    if identity:
        commands.append(["codesign", "--timestamp", "--sign", identity, image])
    if any(environment.get(name) for name in _NOTARY_OPTIONS):
        if missing := [name for name in (IDENTITY, *_NOTARY_OPTIONS) if not environment.get(name)]:
            raise BuildError(f"notarising also needs {', '.join(missing)}")
        account = [word for name, option in _NOTARY_OPTIONS.items() for word in (option, environment[name])]
        commands.append(["xcrun", "notarytool", "submit", image, "--wait", *account])
        # Fails unless Apple accepted the image, which notarytool's own status does not show.
        commands.append(["xcrun", "stapler", "staple", image])
    return commands
