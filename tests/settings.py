"""The real settings, loaded only after every path has been pointed away from the user's own files."""

import atexit
import os
import shutil
import tempfile

SCRATCH = tempfile.mkdtemp(prefix="dshviz-tests-")
atexit.register(shutil.rmtree, SCRATCH, ignore_errors=True)
OWN_PREFIXES = (
    "DSH",
    "CODEX_",
    "CLAUDE_",
    "GEMINI_",
    "PI_",
    "OPENCLAW_",
    "HERMES_",
    "OPENCODE_",
    "COPILOT_",
    "QWEN_",
    "KIMI_",
    "XDG_DATA_HOME",
    "XDG_STATE_HOME",
)
REAL_ENVIRONMENT = dict(os.environ)  # Playwright needs it to find its browser
SERVER_URL = os.environ.get("DSHVIZ_TEST_DATABASE_URL", "")  # with it, the tests run on PostgreSQL

for name in [name for name in os.environ if name.startswith(OWN_PREFIXES)]:
    del os.environ[name]
os.environ.update(HOME=SCRATCH, USERPROFILE=SCRATCH, LOCALAPPDATA=SCRATCH, DSHVIZ_DATA_DIR=f"{SCRATCH}/data")
if SERVER_URL:
    os.environ.update(DSHVIZ_DATABASE_URL=SERVER_URL, DSHVIZ_SINGLE_USER="1")  # the `hub` fixture makes it a hub

from dshviz.settings import *  # noqa: E402, F403
