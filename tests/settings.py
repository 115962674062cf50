"""The product's settings, in a throwaway home. With TEST_STACK=servers, on PostgreSQL and Redis."""

import atexit
import os
import tempfile
from contextlib import ExitStack
from pathlib import Path

from benchmarks.servers import throwaway_servers

ON_SERVERS = os.environ.get("TEST_STACK") == "servers"

for name in list(os.environ):
    if name.startswith(("MARUBATSU_", "AWS_")) or name in ("DATABASE_URL", "BROKER_URL", "PREDICTOR_URL"):
        del os.environ[name]
_throwaway = ExitStack()
atexit.register(_throwaway.close)
os.environ["MARUBATSU_HOME"] = _throwaway.enter_context(
    tempfile.TemporaryDirectory(prefix="marubatsu-tests-", ignore_cleanup_errors=True)
)
# Unpacking the general word vectors takes seconds, so all the tests' installations share them.
os.environ["MARUBATSU_CACHE"] = str(Path(__file__).parents[1] / ".pytest_cache" / "marubatsu")
if ON_SERVERS:
    _postgres, _redis = _throwaway.enter_context(throwaway_servers(durable=False))
    os.environ.update(DATABASE_URL=_postgres.url, BROKER_URL=_redis.url)

from annotation.settings import *  # noqa: E402, F403
from annotation.settings import DATABASES, HOME  # noqa: E402

if ON_SERVERS:
    del os.environ["DATABASE_URL"], os.environ["BROKER_URL"]  # a test's own installation chooses its own
else:
    # A file, not memory, so that threads meet the locking that the product meets.
    DATABASES["default"]["TEST"] = {"NAME": str(HOME / "test.sqlite3")}
    DATABASES["default"]["OPTIONS"]["init_command"] += "; PRAGMA synchronous=OFF"  # no test cuts the power
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
WHITENOISE_AUTOREFRESH = True  # or every test client would list all static files
