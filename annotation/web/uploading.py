"""Django stores a form's files before any view has asked who sent them."""

from typing import Any

from django.core.files.uploadhandler import FileUploadHandler, StopUpload

from annotation.accounts.models import User
from annotation.projects.rights import is_researcher, may_create_projects


class OnlyFromResearchers(FileUploadHandler):
    """Anyone with an entry link has an account, and must not be able to fill the disk."""

    def new_file(self, *args: Any, **kwargs: Any) -> None:
        user = self.request and self.request.user
        if not isinstance(user, User) or not (is_researcher(user) or may_create_projects(user)):
            raise StopUpload(connection_reset=True)

    def receive_data_chunk(self, raw_data: bytes, start: int) -> bytes:
        return raw_data

    def file_complete(self, file_size: int) -> None:
        """The next handler keeps the file."""
