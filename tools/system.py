"""Linux system packages: which are needed, which are missing, and getting them with apt.

Each table maps a Debian package to a library, program or file that shows its presence on any distribution.
"""

import ctypes
import os
import shutil
import ssl
import subprocess
import sys
import sysconfig

from tools import SetupError

_ANY_CERTIFICATES = "trusted certificates"

DOWNLOADS = {"ca-certificates": _ANY_CERTIFICATES}
WINDOW = {
    "libdbus-1-3": "libdbus-1.so.3",
    "libegl1": "libEGL.so.1",
    "libfontconfig1": "libfontconfig.so.1",
    "libgl1": "libGL.so.1",
    "libglib2.0-0": "libglib-2.0.so.0",
    "libwayland-client0": "libwayland-client.so.0",
    "libwayland-cursor0": "libwayland-cursor.so.0",
    "libwayland-egl1": "libwayland-egl.so.1",
    "libxcb-cursor0": "libxcb-cursor.so.0",
    "libxcb-icccm4": "libxcb-icccm.so.4",
    "libxcb-keysyms1": "libxcb-keysyms.so.1",
    "libxcb-shape0": "libxcb-shape.so.0",
    "libxkbcommon-x11-0": "libxkbcommon-x11.so.0",
}
ENGINES = {
    "binutils-aarch64-linux-gnu": "aarch64-linux-gnu-strip",
    "binutils-x86-64-linux-gnu": "x86_64-linux-gnu-strip",
}
BUILD = {"binutils": "objdump", "dpkg": "dpkg-deb", **ENGINES}
MACHINE_TESTS = {
    "bubblewrap": "bwrap",
    "openssh-client": "ssh",
    "openssh-server": "/usr/sbin/sshd",
    "sudo": "sudo",
    # For the ARM engine.
    "libstdc++6-arm64-cross": "/usr/aarch64-linux-gnu/lib/libstdc++.so.6",
    "qemu-user": "qemu-aarch64",
}
TESTS = {
    "dbus": "dbus-run-session",
    "dunst": "dunst",
    "git": "git",
    "gnome-keyring": "gnome-keyring-daemon",
    "xvfb": "Xvfb",
}
INSTALLER_TESTS = {
    "appstream": "appstreamcli",
    "desktop-file-utils": "desktop-file-validate",
    "podman": "podman",
    "runc": "runc",
    "xdotool": "xdotool",
}
BARE_ROOT = {
    "debootstrap": "debootstrap",
    "git": "git",
    "weston": "weston",
    "xdotool": "xdotool",
    "xvfb": "Xvfb",
}

# Debian's python3 comes without the shared library that PyInstaller bundles.
if sys.base_prefix == "/usr" and sysconfig.get_config_var("INSTSONAME"):
    BUILD[f"libpython3.{sys.version_info.minor}"] = sysconfig.get_config_var("INSTSONAME")


def is_present(sign: str) -> bool:
    if sign == _ANY_CERTIFICATES:
        paths = ssl.get_default_verify_paths()
        return bool(paths.cafile or (paths.capath and os.listdir(paths.capath)))
    if sign.startswith("/"):
        return os.path.exists(sign)
    if ".so" not in sign:
        return shutil.which(sign) is not None
    try:
        ctypes.CDLL(sign)
    except OSError:
        return False
    return True


def provide(packages: dict[str, str]) -> None:
    missing = {name: sign for name, sign in packages.items() if not is_present(sign)} if _on_linux() else {}
    if not missing:
        return
    if not shutil.which("apt-get"):
        raise SetupError(f"install what provides these, then try again: {', '.join(missing.values())}")
    install = ["apt-get", "install", "--yes", "--no-install-recommends", *missing]
    as_root = _way_to_root()
    if as_root is None:
        raise SetupError(
            "system packages are missing. Ask an administrator to run:\n"
            f"  apt-get update; {' '.join(install)}"
        )
    print(f"Installing system packages: {' '.join(missing)}", file=sys.stderr)
    quiet = ["-qq", "-o", "DPkg::Lock::Timeout=300"]
    as_root += ["env", "DEBIAN_FRONTEND=noninteractive"]
    # One unreachable source fails the update, though the others may hold all that is needed.
    subprocess.run([*as_root, "apt-get", "update", *quiet], stdout=sys.stderr, check=False)
    subprocess.run([*as_root, *install, *quiet], stdout=sys.stderr, check=True)


def _on_linux() -> bool:
    return sys.platform == "linux"


def _way_to_root() -> list[str] | None:
    if os.geteuid() == 0:
        return []
    if not shutil.which("sudo"):
        return None
    print("Some system packages are missing; trying sudo to install them.", file=sys.stderr)
    trial = ["sudo", "true"] if sys.stdin and sys.stdin.isatty() else ["sudo", "--non-interactive", "true"]
    return ["sudo"] if subprocess.run(trial, check=False).returncode == 0 else None
