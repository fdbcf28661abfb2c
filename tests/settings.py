"""The real settings, in a throwaway home, with a database file that child processes can share."""

import atexit
import os
import shutil
import tempfile

for name in [name for name in os.environ if name.startswith("IRLAB_")]:
    del os.environ[name]
os.environ["IRLAB_HOME"] = tempfile.mkdtemp(prefix="irlab-tests-")
os.environ["OPENBLAS_NUM_THREADS"] = "1"
os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"  # Playwright runs an event loop
atexit.register(shutil.rmtree, os.environ["IRLAB_HOME"], ignore_errors=True)

from irlab.settings import *  # noqa: E402, F403
from irlab.settings import DATABASES, HOME  # noqa: E402

if "sqlite" in DATABASES["default"]["ENGINE"]:
    DATABASES["default"]["TEST"] = {"NAME": str(HOME / "test.sqlite3")}
PASSWORD_HASHERS = [
    "django.contrib.auth.hashers.MD5PasswordHasher",
    "django.contrib.auth.hashers.PBKDF2PasswordHasher",
]
