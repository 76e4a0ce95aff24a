"""Builds the engines for other machines: for each platform, a pruned CPython and the libraries."""

import argparse
import ast
import asyncio
import io
import os
import shutil
import sys
import tarfile
import tempfile
from collections.abc import Iterable
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

import rattler
import zstandard
from packaging.markers import Marker
from packaging.utils import canonicalize_name
from rattler.package_streaming import download_and_extract

from installers import BuildError, contents, macos, run
from memlight.bundled import ENGINES
from memlight.desk.machines import parts
from tools import lockfile

PYTHON = "3.11"
NOTICES = "NOTICES.txt"


class Platform(NamedTuple):
    kind: str  # as `sys.platform` has it
    processor: str
    conda: str
    system: dict[str, str]  # the oldest that it runs on
    wheels: tuple[str, ...]


def _linux(conda: str, processor: str) -> Platform:
    tags = ("manylinux_2_28", "manylinux_2_26", "manylinux_2_24", "manylinux_2_17", "manylinux2014")
    wheels = tuple(f"{tag}_{processor}" for tag in tags)
    return Platform("linux", processor, conda, {"__linux": "4.18", "__glibc": "2.17"}, wheels)


def _macos(conda: str, processor: str) -> Platform:
    return Platform("darwin", processor, conda, {"__osx": "11.0"}, (f"macosx_11_0_{processor}",))


PLATFORMS = {
    "linux-x86_64": _linux("linux-64", "x86_64"),
    "linux-arm64": _linux("linux-aarch64", "aarch64"),
    "macos-x86_64": _macos("osx-64", "x86_64"),
    "macos-arm64": _macos("osx-arm64", "arm64"),
}
_UNUSED_IN_PYTHON = (
    *("__pycache__", "config-3*", "curses", "dbm", "distutils", "ensurepip", "idlelib", "lib2to3"),
    *("pydoc_data", "site-packages", "test", "tkinter", "turtle*", "unittest", "venv", "xmlrpc"),
    *("_bz2*", "_crypt*", "_ctypes_test*", "_curses*", "_dbm*", "_lzma*", "_test*", "_tkinter*", "_uuid*"),
    *("_xx*", "audioop*", "nis*", "ossaudiodev*", "readline*", "xx*"),
)
_UNUSED_IN_WHEELS = (
    *("bin", "*.dist-info", "*.pyi"),
    *("cffi", "pycparser"),  # only their compiled backend is used
    # Second forms of what zstandard, rapidfuzz, dulwich and PyYAML also have in a plainer one.
    *("_cffi.*", "*_x86_64_v?.*", "_pack.*.so", "_objects.*.so", "_diff_tree.*.so", "_yaml*"),
)


def libraries() -> list[lockfile.Pin]:
    """Whatever the engine's code imports, with all that this needs in turn."""
    imported = {
        name.partition(".")[0]
        for path in parts.engine_sources()
        for name in contents.imports(ast.parse(path.read_bytes()))
    }
    providers = metadata.packages_distributions()
    names = {
        str(canonicalize_name(package))
        for module in imported - sys.stdlib_module_names - {"memlight"}
        for package in providers[module]
    }
    return lockfile.with_dependencies(names)


async def _download(platform: Platform, folder: Path) -> list[Path]:
    system = [
        rattler.GenericVirtualPackage(
            rattler.PackageName(name), rattler.Version(version), rattler.BuildString("0")
        )
        for name, version in {"__unix": "0", **platform.system}.items()
    ]
    records = await rattler.solve(
        ["conda-forge"],
        [f"python {PYTHON}.* *_cpython"],
        platforms=[rattler.Platform(platform.conda), "noarch"],
        virtual_packages=system,
        constraints=["icu <0"],  # SQLite with ICU is three times the size of all the rest
    )
    client = rattler.Client.default_client()
    places = [folder / f"{record.name.normalized} {record.version}" for record in records]
    await asyncio.gather(
        *(
            download_and_extract(client, record.url, place, record.sha256)
            for record, place in zip(records, places, strict=True)
        )
    )
    return places


def _binaries(folder: Path) -> list[Path]:
    return [*folder.glob("bin/*"), *folder.rglob("*.so"), *folder.rglob("*.so.*"), *folder.rglob("*.dylib")]


def _python(platform: Platform, folder: Path, work: Path) -> dict[str, str]:
    """Returns the licence of each package that something was taken from."""
    packages = asyncio.run(_download(platform, work))
    (python,) = (package for package in packages if package.name.startswith("python "))
    home = f"lib/python{PYTHON}"
    shutil.copytree(python / home, folder / home, ignore=shutil.ignore_patterns(*_UNUSED_IN_PYTHON))
    (folder / "bin").mkdir()
    shutil.copy(python / f"bin/python{PYTHON}", folder / "bin/python")
    offered = {
        path.name: path
        for package in packages
        for pattern in ("lib/*.so.*", "lib/*.dylib")
        for path in package.glob(pattern)
        if not path.name.startswith("libpython")  # the program has it linked in
    }
    used, waiting = {python}, _binaries(folder)
    while waiting:
        content = waiting.pop().read_bytes()
        # ELF and Mach-O both name what they link to in plain text.
        for name in [name for name in offered if name.encode() + b"\0" in content]:
            library = offered.pop(name)
            used.add(library.parent.parent)
            waiting.append(Path(shutil.copy(library, folder / "lib")))
    return {package.name: _licence(package) for package in used}


def _licence(package: Path) -> str:
    texts = sorted(path for path in package.glob("info/licenses/**/*") if path.is_file())
    if not texts:
        return str(rattler.IndexJson.from_package_directory(package).license)
    return "\n\n".join(path.read_text(errors="replace") for path in texts)


def _libraries(platform: Platform, folder: Path, work: Path) -> None:
    # Pip would judge the lock's markers by the builder's own system.
    there = {"sys_platform": platform.kind, "platform_machine": platform.processor}
    there |= {"python_version": PYTHON, "python_full_version": f"{PYTHON}.0"}
    pins = (
        " --hash=sha256:".join([f"{pin.name}=={pin.version}", *pin.hashes]) + "\n"
        for pin in libraries()
        if not pin.marker or Marker(pin.marker).evaluate(there)
    )
    (wanted := work / "wanted.txt").write_text("".join(pins))
    run(
        *(sys.executable, "-m", "pip", "install", "-qq", "--no-deps", "--no-compile", "--require-hashes"),
        *("--disable-pip-version-check", "--only-binary=:all:", f"--python-version={PYTHON}"),
        *(f"--platform={tag}" for tag in platform.wheels),
        *("--target", work / "wheels", "--requirement", wanted),
    )
    shutil.copytree(work / "wheels", folder, ignore=shutil.ignore_patterns(*_UNUSED_IN_WHEELS))


def _archive(folder: Path, quick: bool) -> bytes:
    """The same files always give the same bytes, so an update sends only the parts that changed."""
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w", format=tarfile.USTAR_FORMAT) as archive:
        for path in sorted(path for path in folder.rglob("*") if path.is_file()):
            member = tarfile.TarInfo(str(path.relative_to(folder)))
            member.size, member.mode = path.stat().st_size, 0o755 if path.stat().st_mode & 0o100 else 0o644
            archive.addfile(member, io.BytesIO(path.read_bytes()))
    return zstandard.compress(packed.getvalue(), 1 if quick else 19)


def build(output: Path, names: Iterable[str] = PLATFORMS, *, quick: bool = False) -> None:
    """Replaces the engines in `output`."""
    made: dict[str, bytes] = {}
    licences: dict[str, str] = {}
    for name in names:
        platform = PLATFORMS[name]
        with tempfile.TemporaryDirectory(prefix="memlight-engine-") as scratch:
            work = Path(scratch)
            licences |= _python(platform, work / "python", work / "conda")
            _libraries(platform, work / "libraries", work)
            for kind in parts.BUILT_KINDS:
                # Stripping breaks the libraries that wheels carry in `*.libs`, and signatures on macOS.
                plain = [path for path in _binaries(work / kind) if path.parent.suffix != ".libs"]
                if platform.kind == sys.platform == "linux":
                    run(f"{platform.processor}-linux-gnu-strip", "--strip-unneeded", *plain)
                # Apple's notary looks into archives, and refuses a program that has no such signature.
                if platform.kind == sys.platform == "darwin" and macos.signing_options():
                    run(*macos.signing_command(_binaries(work / kind), os.environ))
                content = _archive(work / kind, quick)
                made[f"{kind}-{name}-{parts.short_hash(content)}{parts.SUFFIX}"] = content
    made[NOTICES] = "\n\n".join(
        f"--- {name}\n\n{licences[name].strip()}" for name in sorted(licences)
    ).encode()
    output.mkdir(parents=True, exist_ok=True)
    for old in output.glob(f"*{parts.SUFFIX}"):
        old.unlink()
    for name, content in made.items():
        (output / name).write_bytes(content)


def main() -> None:
    parser = argparse.ArgumentParser(prog="packaging/build-engines", description=__doc__)
    parser.add_argument("--only", action="append", choices=PLATFORMS, help="instead of all four")
    parser.add_argument("--quick", action="store_true", help="compress lightly, for tests")
    parser.add_argument("--output", type=Path, default=ENGINES, help="instead of engines/")
    options = parser.parse_args()
    try:
        build(options.output, options.only or PLATFORMS, quick=options.quick)
    except BuildError as error:
        sys.exit(f"The build stopped: {error}")
    for file in sorted(options.output.glob(f"*{parts.SUFFIX}")):
        print(f"{file.stat().st_size / 1e6:6.1f} MB  {file}")


if __name__ == "__main__":
    main()
