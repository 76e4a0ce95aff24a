"""The official LanceDB plugin, as the last release that bundled it has it, made to load in a current one."""

import json
import re
import subprocess
import tarfile

from memlight.files.private import locked
from tests.support.cache import FOLDER, OUTER_ENVIRONMENT
from tests.support.openclaw import install
from tests.support.openclaw.provider import DIMENSIONS

ID, _RELEASE = "memory-lancedb", "2026.4.29"
_TOOLS = ["memory_recall", "memory_store", "memory_forget"]
# What it took from its release's own chunks, and where a plugin gets that today.
_FROM_SDK = {
    "normalizeLowercaseStringOrEmpty": "string-coerce-runtime",
    "truncateUtf16Safe": "memory-core-host-engine-foundation",
    "resolveDefaultAgentId": "agent-scope-runtime",
    "ensureGlobalUndiciEnvProxyDispatcher": "runtime-env",
    "definePluginEntry": "plugin-entry",
    "resolveLivePluginConfigObject": "plugin-config-runtime",
    "getMemoryEmbeddingProvider": "memory-core-host-engine-embeddings",
}


def _npm(folder, *words):
    environment = {**OUTER_ENVIRONMENT, "PATH": f"{install.NODE.parent}:{OUTER_ENVIRONMENT['PATH']}"}
    subprocess.run([install.NODE.parent / "npm", "--silent", *words], cwd=folder, env=environment, check=True)


def _build(folder):
    _npm(folder, "pack", f"openclaw@{_RELEASE}")
    with tarfile.open(packed := folder / f"openclaw-{_RELEASE}.tgz") as archive:

        def read(name):
            return archive.extractfile(f"package/dist/{name}").read().decode()

        code, package, manifest = (
            read(f"extensions/{ID}/{name}") for name in ("index.js", "package.json", "openclaw.plugin.json")
        )
        chunk = re.search(r'"\.\./\.\./(config-\w+\.js)"', code)[1]
        (folder / chunk).write_text(read(chunk))
    packed.unlink()
    code = re.sub(r'^import .*"\.\./\.\./.*\n', "", code.replace(f"../../{chunk}", f"./{chunk}"), flags=re.M)
    head = [f'import {{ {name} }} from "openclaw/plugin-sdk/{part}";' for name, part in _FROM_SDK.items()]
    head.append('const loadLanceDbModule = () => import("@lancedb/lancedb");')
    (folder / "index.js").write_text("\n".join([*head, code]))
    (folder / "package.json").write_text(package)
    manifest = json.loads(manifest) | {"contracts": {"tools": _TOOLS}}
    (folder / "openclaw.plugin.json").write_text(json.dumps(manifest))
    _npm(folder, "install", "--no-audit", "--no-fund")


def plugin_folder():
    install.package()
    folder = FOLDER / ID
    with locked(FOLDER / "install.lock"):
        if not (folder / "complete").exists():
            folder.mkdir(exist_ok=True)
            _build(folder)
            (folder / "complete").touch()
    return folder


def add_to(home):
    """As its own manual sets it up, which leaves out the permission to read chats."""
    home.openclaw("plugins", "install", "--link", plugin_folder(), "--force", "--accept-capabilities")
    home.config = json.loads(home.config_path.read_text())
    embedding = {"apiKey": "k", "baseUrl": home.provider.url, "model": "words", "dimensions": DIMENSIONS}
    entry = {"enabled": True, "config": {"embedding": embedding}}
    return home.configure({"plugins": {"slots": {"memory": ID}, "entries": {ID: entry}}})
