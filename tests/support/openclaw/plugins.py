"""Real memory plugins that are not bundled with OpenClaw, set up to talk to loopback only."""

import json
import re
import subprocess
import tarfile

from memlight.files.private import locked
from tests.support.cache import FOLDER, OUTER_ENVIRONMENT
from tests.support.openclaw import install
from tests.support.openclaw.provider import DIMENSIONS

LANCEDB, MEM0 = "memory-lancedb", "openclaw-mem0"
_RELEASE = "2026.4.29"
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


def _build_lancedb(folder):
    """The official plugin, as the last release that bundled it has it, made to load in a current one."""
    _npm(folder, "pack", f"openclaw@{_RELEASE}")
    with tarfile.open(packed := folder / f"openclaw-{_RELEASE}.tgz") as archive:

        def read(name):
            return archive.extractfile(f"package/dist/{name}").read().decode()

        code, package, manifest = (
            read(f"extensions/{LANCEDB}/{name}")
            for name in ("index.js", "package.json", "openclaw.plugin.json")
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


def _build_mem0(folder):
    _npm(folder, "pack", "@mem0/openclaw-mem0@1.0.16")
    subprocess.run(["tar", "--strip-components=1", "-xf", *folder.glob("*.tgz")], cwd=folder, check=True)
    _npm(folder, "install", "--no-audit", "--no-fund", "--omit=dev", "--legacy-peer-deps", "--ignore-scripts")


def _add(home, plugin, build, entry):
    install.package()
    folder = FOLDER / plugin
    with locked(FOLDER / "install.lock"):
        if not (folder / "complete").exists():
            folder.mkdir(exist_ok=True)
            build(folder)
            (folder / "complete").touch()
    home.openclaw("plugins", "install", "--link", folder, "--force", "--accept-capabilities")
    home.config = json.loads(home.config_path.read_text())
    entries = {plugin: {"enabled": True, **entry}}
    return home.configure({"plugins": {"slots": {"memory": plugin}, "entries": entries}})


def add_lancedb(home, **entry):
    """As its own manual sets it up, which leaves out the permission to read chats."""
    embedding = {"apiKey": "k", "baseUrl": home.provider.url, "model": "words", "dimensions": DIMENSIONS}
    return _add(home, LANCEDB, _build_lancedb, {"config": {"embedding": embedding}, **entry})


def add_mem0(home):
    """Its service's address is the stand-in provider's, and it is given no cause to call it."""
    home.env["MEM0_TELEMETRY"] = "false"
    config = {"mode": "platform", "apiKey": "k", "userId": "owner", "baseUrl": home.provider.url}
    return _add(home, MEM0, _build_mem0, {"config": config | {"autoCapture": False, "autoRecall": False}})
