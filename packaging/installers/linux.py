"""The .deb and the portable archive."""

import platform
import shutil
import tarfile
from datetime import UTC, datetime
from pathlib import Path

from installers import APP_ID, LICENCE, SOURCES, BuildError, elf, icons, notices, run
from memlight import __version__

LARGEST_DEB = 95_000_000
_ICON_SIZES = (16, 24, 32, 48, 64, 128, 256, 512)
_GLIBC = ("ld-linux", "libc.", "libdl.", "libm.", "libpthread.", "libresolv.", "librt.", "libutil.")
# Debian's package for each library that is left to the host. Later releases provide the same names.
_PACKAGES = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libX11-xcb.so.1": "libx11-xcb1",
    "libX11.so.6": "libx11-6",
    "libcrypto.so.3": "libssl3",
    "libdbus-1.so.3": "libdbus-1-3",
    "libexpat.so.1": "libexpat1",
    "libffi.so.8": "libffi8",
    "libfontconfig.so.1": "libfontconfig1",
    "libfreetype.so.6": "libfreetype6",
    "libgcc_s.so.1": "libgcc-s1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libgthread-2.0.so.0": "libglib2.0-0",
    "libsqlite3.so.0": "libsqlite3-0",
    "libssl.so.3": "libssl3",
    "libstdc++.so.6": "libstdc++6",
    "libwayland-client.so.0": "libwayland-client0",
    "libwayland-cursor.so.0": "libwayland-cursor0",
    "libwayland-egl.so.1": "libwayland-egl1",
    "libxcb-glx.so.0": "libxcb-glx0",
    "libxcb-randr.so.0": "libxcb-randr0",
    "libxcb-render.so.0": "libxcb-render0",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-shm.so.0": "libxcb-shm0",
    "libxcb-sync.so.1": "libxcb-sync1",
    "libxcb-xfixes.so.0": "libxcb-xfixes0",
    "libxcb-xkb.so.1": "libxcb-xkb1",
    "libxcb.so.1": "libxcb1",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
    "libxkbcommon.so.0": "libxkbcommon0",
    "libz.so.1": "zlib1g",
    "libzstd.so.1": "libzstd1",
}


def platform_name() -> str:
    return f"linux-{platform.machine()}"


def depends(demands: elf.Demands) -> str:
    libraries = {name for name in demands.needed if not name.startswith(_GLIBC)}
    if unknown := libraries - _PACKAGES.keys():
        raise BuildError(f"no Debian package is known for {', '.join(sorted(unknown))}; add it to {__file__}")
    major, minor = demands.glibc
    return ", ".join([f"libc6 (>= {major}.{minor})", *sorted({_PACKAGES[name] for name in libraries})])


def deb(frozen: Path, work: Path, quick: bool) -> Path:
    """It has no maintainer scripts and owns nothing in a home folder, so it cannot touch a user's data."""
    tree = work / "deb"
    shutil.copytree(frozen, tree / "opt/memlight", symlinks=True)
    _add_desktop_files(tree / "usr/share")
    (tree / "usr/bin").mkdir()
    (tree / "usr/bin/memlight").symlink_to("/opt/memlight/memlight")
    architecture = run("dpkg", "--print-architecture").strip()
    size = sum(path.lstat().st_size for path in tree.rglob("*"))
    fields = {"architecture": architecture, "size": size // 1024, "depends": depends(elf.of_folder(frozen))}
    _write(tree / "DEBIAN/control", _filled("control", **fields))
    for path in [tree, *tree.rglob("*")]:
        if not path.is_symlink():
            path.chmod(_public_mode(path.stat().st_mode))
    package = work / f"memlight_{__version__}_{architecture}.deb"
    compression = ["-Zgzip", "-z1"] if quick else ["-Zxz", "-z6"]
    run("dpkg-deb", "--root-owner-group", *compression, "--build", tree, package)
    if not quick and package.stat().st_size > LARGEST_DEB:
        raise BuildError(f"the .deb has {package.stat().st_size:,} bytes; the limit is {LARGEST_DEB:,}")
    return package


def portable_archive(frozen: Path, work: Path, quick: bool) -> Path:
    def anonymous(member: tarfile.TarInfo) -> tarfile.TarInfo:
        member.uid = member.gid = 0
        member.uname = member.gname = "root"
        member.mode = _public_mode(member.mode)
        return member

    path = work / f"memlight-{__version__}-{platform_name()}.tar.gz"
    with tarfile.open(path, "w:gz", compresslevel=1 if quick else 6) as archive:
        archive.add(frozen, "memlight", filter=anonymous)
    return path


def _public_mode(mode: int) -> int:
    """Whatever the builder's umask was."""
    return 0o755 if mode & 0o100 else 0o644


def _add_desktop_files(share: Path) -> None:
    _write(share / "applications/memlight.desktop", _filled("memlight.desktop"))
    today = datetime.now(UTC).date().isoformat()
    _write(share / f"metainfo/{APP_ID}.metainfo.xml", _filled("metainfo.xml", app_id=APP_ID, date=today))
    _write(share / "icons/hicolor/scalable/apps/memlight.svg", icons.SVG.read_bytes())
    for size in _ICON_SIZES:
        _write(share / f"icons/hicolor/{size}x{size}/apps/memlight.png", icons.png(size))
    pointer = (
        f"The licences of the software that Memlight includes are in\n/opt/memlight/{notices.FILE_NAME}\n"
    )
    _write(share / "doc/memlight/copyright", f"{LICENCE.read_text()}\n{pointer}".encode())


def _filled(template: str, **fields: object) -> bytes:
    return (SOURCES / "linux" / template).read_text().format(version=__version__, **fields).encode()


def _write(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
