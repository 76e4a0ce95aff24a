# PyInstaller's recipe. packaging/build runs it; the decisions are in installers/contents.py.
import sys
from pathlib import Path

from installers import contents, macos
from tools import ROOT

SHIPPED = ("resources", "icons", "docs/user", "docs/images")

analysis = Analysis(
    [str(ROOT / "packaging" / name) for name in ("launch.py", "check_imports.py")],
    pathex=[str(ROOT / "gui")],
    datas=[(str(ROOT / name), f"memlight/{name}") for name in SHIPPED] + contents.for_other_machines(),
    hiddenimports=contents.modules(sys.platform),
    excludes=contents.excluded_modules(),
)
binaries, datas = contents.prune(analysis.binaries, analysis.datas, sys.platform)
# This hook loads Qt before anything else runs. As a module, it waits for ui/app.py, and commands go without it.
((qt_hook, qt_hook_file, _kind),) = [script for script in analysis.scripts if script[0] == "pyi_rth_pyside6"]
archive = PYZ([*analysis.pure, (qt_hook, qt_hook_file, "PYMODULE")])


def program(name, leaving_out, **options):
    scripts = [script for script in analysis.scripts if script[0] not in leaving_out]
    return EXE(archive, scripts, [("X utf8", None, "OPTION")], name=name, exclude_binaries=True, **options)


program("check-imports", leaving_out=["launch"])
app = program("memlight", leaving_out=["check_imports", qt_hook], console=sys.platform != "darwin", **macos.signing_options())
folder = COLLECT(app, binaries, datas, name="memlight")
if sys.platform == "darwin":
    BUNDLE(folder, **macos.bundle_options(Path(workpath)))
