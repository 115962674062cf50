"""python -m tools.screenshots [NAME…]: all the walks, or those named."""

import os
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import django
from playwright.sync_api import expect, sync_playwright

with TemporaryDirectory() as scratch, sync_playwright() as playwright:
    os.environ.update(DJANGO_SETTINGS_MODULE="annotation.settings", MARUBATSU_HOME=f"{scratch}/home")
    os.environ.setdefault("MARUBATSU_CACHE", f"{scratch}/cache")
    os.environ["PATH"] = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    for name in ("DATABASE_URL", "BROKER_URL", "PREDICTOR_URL", "MARUBATSU_FILES", "MARUBATSU_URL"):
        os.environ.pop(name, None)
    django.setup()  # the walks take the right answers from the demo's modules
    from tools.screenshots.reader import PATIENCE
    from tools.screenshots.walks import WALKS

    expect.set_options(timeout=PATIENCE)
    chromium = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
    browser = playwright.chromium.launch(executable_path=chromium)
    for name in sys.argv[1:] or WALKS:
        WALKS[name](browser, Path(scratch))
