"""What is sent to a machine that has no Memlight: a Python, the engine's libraries, and the engine's code."""

import functools
import gzip
import hashlib
import io
import tarfile
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

from memlight.bundled import ENGINES, PACKAGE, RESOURCES
from memlight.files.paths import is_file, names_in, read_bytes

# All of Memlight that an engine imports.
ENGINE_CODE = ("__init__.py", "bundled.py", "api", "engine", "files", "model")
BUILT_KINDS = ("python", "libraries")
SUFFIX = ".tar.zst"


class UploadPart(NamedTuple):
    name: str  # of its folder there; other content has another name
    pack: Callable[[], bytes]  # as .tar.gz, the only kind that every `tar` unpacks


class DamagedPart(Exception):
    pass


def short_hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:20]


def engine_sources() -> list[Path]:
    places = (PACKAGE / name for name in ENGINE_CODE)
    return sorted(path for place in places for path in ([place] if place.suffix else place.rglob("*.py")))


@functools.cache
def code() -> UploadPart:
    """Packs this very copy's engine code, so that both ends are always the same build."""
    files = {f"memlight/{path.relative_to(PACKAGE)}": read_bytes(path) for path in engine_sources()}
    for path in filter(is_file, sorted(RESOURCES.rglob("[!.]*"))):
        files[f"memlight/resources/{path.relative_to(RESOURCES)}"] = read_bytes(path)

    def pack() -> bytes:
        packed = io.BytesIO()
        with tarfile.open(fileobj=packed, mode="w:gz") as archive:
            for name, content in files.items():
                member = tarfile.TarInfo(name)
                member.size = len(content)
                archive.addfile(member, io.BytesIO(content))
        return packed.getvalue()

    listing = "".join(f"{short_hash(content)} {name}\n" for name, content in files.items())
    return UploadPart(f"code-{short_hash(listing.encode())}", pack)


def engines_folder(environ: Mapping[str, str]) -> Path:
    return Path(environ.get("MEMLIGHT_ENGINES") or ENGINES)


def has_engines(environ: Mapping[str, str]) -> bool:
    return any(name.endswith(SUFFIX) for name in names_in(engines_folder(environ)))


def _repack(path: Path) -> bytes:
    import zstandard

    content = read_bytes(path)
    if not path.name.endswith(short_hash(content) + SUFFIX):
        raise DamagedPart(path)
    return gzip.compress(zstandard.decompress(content), 4)


def carried(folder: Path, platform: str) -> list[UploadPart] | None:
    """The parts to upload, in order. None where this copy has no engine for `platform`."""
    names, parts = names_in(folder), []
    for kind in BUILT_KINDS:
        name = next((name for name in names if name.startswith(f"{kind}-{platform}-")), None)
        if name is None:
            return None
        parts.append(UploadPart(name.removesuffix(SUFFIX), functools.partial(_repack, folder / name)))
    return [*parts, code()]
