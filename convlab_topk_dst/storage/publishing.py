"""Upload a checkpoint to the Hugging Face Hub."""

from __future__ import annotations

import tempfile
from contextlib import contextmanager
from pathlib import Path
from typing import Callable, Iterator

from ..errors import TrackerError
from ..support.hub_errors import HUB_NAME, hub_errors
from .checkpoint import CARD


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
    from huggingface_hub import CommitOperationAdd, HfApi
    from huggingface_hub.utils import build_hf_headers

    with files_to_publish(save, repo_id) as files, hub_errors(repo_id, writing=True):
        headers = build_hf_headers(token=True if token is None else token)
        if "authorization" not in headers:
            raise TrackerError("publishing needs a Hub token and none was found; run `hf auth login` or set HF_TOKEN")
        api = HfApi(token=token)
        _check_card(files[0].with_name(CARD).read_text("utf-8"), api.endpoint, headers)
        api.create_repo(repo_id, private=private, exist_ok=True)
        if private and not api.model_info(repo_id).private:
            raise TrackerError(f"{repo_id} exists and is public; make it private on the Hub, or choose another name")
        if revision:
            api.create_branch(repo_id, branch=revision, exist_ok=True)
        operations = [CommitOperationAdd(file.name, str(file)) for file in files]
        message = message or "Upload a dialogue state tracker"
        return api.create_commit(repo_id, operations, commit_message=message, revision=revision).commit_url


def _check_card(card: str, endpoint: str, headers: dict[str, str]) -> None:
    """The Hub would otherwise reject a card only once the repository is made, and leave that empty.

    ``ModelCard.validate`` is not used, because older clients send it to the public Hub whatever the endpoint.
    """
    from huggingface_hub.utils import get_session, hf_raise_for_status

    content = {"content": card, "repoType": "model"}
    hf_raise_for_status(get_session().post(f"{endpoint}/api/validate-yaml", json=content, headers=headers, timeout=60))
