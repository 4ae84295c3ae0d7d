"""Upload a checkpoint to the Hugging Face Hub."""

from __future__ import annotations

import tempfile
from contextlib import contextmanager
from pathlib import Path
from typing import Callable, Iterator

from ..errors import TrackerError
from ..support.hub_errors import HUB_NAME, hub_errors


@contextmanager
def files_to_publish(save: Callable[..., None], repo_id: str) -> Iterator[list[Path]]:
    """A fresh save of the checkpoint, so that nothing else in a user's folder is ever uploaded."""
    if not isinstance(repo_id, str) or not HUB_NAME.fullmatch(repo_id):
        raise TrackerError(f"{repo_id!r} is no repository name; write it as OWNER/NAME")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "checkpoint")
        save(folder, repo_id=repo_id)
        yield sorted(folder.iterdir())


def upload(
    save: Callable[..., None],
    repo_id: str,
    *,
    private: bool | None,
    token: str | bool | None,
    revision: str | None,
    message: str | None,
) -> str:
    from huggingface_hub import CommitOperationAdd, HfApi, get_token

    with files_to_publish(save, repo_id) as files, hub_errors(repo_id, writing=True):
        if token is False or not (isinstance(token, str) or get_token()):
            raise TrackerError("publishing needs a Hub token and none was found; run `hf auth login` or set HF_TOKEN")
        api = HfApi(token=token)
        api.create_repo(repo_id, private=private, exist_ok=True)
        if private and not api.model_info(repo_id).private:
            raise TrackerError(f"{repo_id} exists and is public; make it private on the Hub, or choose another name")
        if revision:
            api.create_branch(repo_id, branch=revision, exist_ok=True)
        operations = [CommitOperationAdd(file.name, file) for file in files]
        message = message or "Upload a dialogue state tracker"
        return api.create_commit(repo_id, operations, commit_message=message, revision=revision).commit_url
