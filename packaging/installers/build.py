"""Puts this platform's installers, their checksums and the licence notices in one folder."""

import argparse
import hashlib
import shutil
import sys
import tempfile
from pathlib import Path

from installers import LICENCE, BuildError, engines, freeze, linux, macos, notices
from tools import ROOT


def build(output: Path, work: Path, quick: bool, carried: Path | None) -> list[Path]:
    if carried is None:
        engines.build(carried := work / "engines", quick=quick)
    frozen = freeze.freeze(work, carried.absolute())
    text = work / notices.FILE_NAME
    text.write_text(notices.compose(frozen, carried / engines.NOTICES), encoding="utf-8")
    if sys.platform == "darwin":
        files = [macos.disk_image(frozen.with_name(macos.APP_NAME), text, work)]
    else:
        shutil.copy(text, frozen)
        shutil.copy(LICENCE, frozen)
        files = [linux.deb(frozen, work, quick), linux.portable_archive(frozen, work, quick)]
    files.append(text.rename(work / f"{text.stem}-{platform_name()}.txt"))
    files.append(checksums(files, work / f"SHA256SUMS-{platform_name()}.txt"))
    output.mkdir(parents=True, exist_ok=True)
    return [Path(shutil.move(file, output / file.name)) for file in files]


def platform_name() -> str:
    return macos.platform_name() if sys.platform == "darwin" else linux.platform_name()


def checksums(files: list[Path], listing: Path) -> Path:
    listing.write_text("".join(f"{hashlib.sha256(f.read_bytes()).hexdigest()}  {f.name}\n" for f in files))
    return listing


def main() -> None:
    parser = argparse.ArgumentParser(prog="packaging/build", description=__doc__)
    parser.add_argument("--quick", action="store_true", help="compress lightly, for tests")
    parser.add_argument("--output", type=Path, default=ROOT / "dist", help="instead of dist/")
    parser.add_argument("--engines", type=Path, help="carry what packaging/build-engines put there")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="memlight-build-") as work:
        try:
            files = build(options.output, Path(work), options.quick, options.engines)
        except BuildError as error:
            sys.exit(f"The build stopped: {error}")
    for file in files:
        print(f"{file.stat().st_size / 1e6:6.1f} MB  {file}")


if __name__ == "__main__":
    main()
