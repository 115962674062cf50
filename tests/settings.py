"""The product's settings, in a throwaway home."""

import atexit
import os
import shutil
import tempfile

for name in ("DATABASE_URL", "BROKER_URL", "MARUBATSU_URL", "MARUBATSU_HOSTS", "MARUBATSU_ENCODERS"):
    os.environ.pop(name, None)
os.environ["MARUBATSU_HOME"] = tempfile.mkdtemp(prefix="marubatsu-tests-")
atexit.register(shutil.rmtree, os.environ["MARUBATSU_HOME"], ignore_errors=True)

from annotation.settings import *  # noqa: E402, F403
from annotation.settings import DATABASES, HOME  # noqa: E402

# A file, not memory, so that threads meet the locking that the product meets.
DATABASES["default"]["TEST"] = {"NAME": str(HOME / "test.sqlite3")}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
WHITENOISE_AUTOREFRESH = True  # or every test client would list all static files
