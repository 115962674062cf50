"""The folder that holds an installation's state."""

import os
import secrets
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from filelock import FileLock
from platformdirs import user_data_path


def open_home() -> Path:
    home = Path(os.environ.get("MARUBATSU_HOME") or user_data_path("marubatsu")).expanduser().resolve()
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    return home


def secret_key(home: Path) -> str:
    """The installation's own key, made on first use."""
    path = home / "secret-key"
    with FileLock(home / "secret-key.lock"):
        if not path.exists() or not path.read_text():
            path.touch(mode=0o600)
            path.write_text(secrets.token_urlsafe(50))
        return path.read_text()


def replace_secret_key(home: Path, key: str) -> None:
    with FileLock(home / "secret-key.lock"):
        (home / "secret-key").touch(mode=0o600)
        (home / "secret-key").write_text(key)


def file_storage(place: str) -> dict[str, Any]:
    """Django's storage for a folder, or for `s3://BUCKET/PREFIX` with boto3's own AWS_… variables."""
    if place.startswith("s3://"):
        bucket = urlsplit(place)
        options = {"bucket_name": bucket.netloc, "location": bucket.path.strip("/"), "max_memory_size": 2**24}
        return {"BACKEND": "storages.backends.s3.S3Storage", "OPTIONS": options}
    if "://" in place:
        raise SystemExit("MARUBATSU_FILES must be a folder or s3://BUCKET/PREFIX.")
    return {
        "BACKEND": "django.core.files.storage.FileSystemStorage",
        "OPTIONS": {
            # From the home, since the web server and a command start in different folders.
            "location": open_home() / Path(place).expanduser(),
            # Hosts that share the folder may share only a group.
            "file_permissions_mode": 0o660,
            "directory_permissions_mode": 0o770,
        },
    }
