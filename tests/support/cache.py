"""The folder that keeps Node and OpenClaw between runs, and the environment in which to fetch them."""

import os
from pathlib import Path

import platformdirs

FOLDER = Path(os.environ.get("MEMLIGHT_DEV_CACHE") or platformdirs.user_cache_path("memlight-dev"))
OUTER_ENVIRONMENT = dict(os.environ)
