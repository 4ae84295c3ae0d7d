"""Upload a checkpoint to the Hugging Face Hub."""

from __future__ import annotations

import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Iterator

from ..errors import TrackerError
from ..support.hub_errors import HUB_NAME, hub_errors
from .card_edits import is_ours, keep_edits
from .checkpoint import CARD, Checkpoint
from .saving import read_card, save_checkpoint, write_card


@contextmanager
def files_to_publish(checkpoint: Checkpoint, repo_id: str) -> Iterator[list[Path]]:
    """A fresh save of the checkpoint, so that nothing else in a user's folder is ever uploaded."""
    if not isinstance(repo_id, str) or not HUB_NAME.fullmatch(repo_id):
        raise TrackerError(f"{repo_id!r} is no repository name; write it as OWNER/NAME")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "checkpoint")
        save_checkpoint(checkpoint, folder, repo_id)
        yield sorted(folder.iterdir())


def upload(
    checkpoint: Checkpoint,
    repo_id: str,
    *,
    private: bool | None,
    token: str | bool | None,
    revision: str | None,
    message: str | None,
) -> str:
    from huggingface_hub import CommitOperationAdd, HfApi
    from huggingface_hub.utils import build_hf_headers

    with files_to_publish(checkpoint, repo_id) as files, hub_errors(repo_id, writing=True):
        headers = build_hf_headers(token=True if token is None else token)
        if "authorization" not in headers:
            raise TrackerError("publishing needs a Hub token and none was found; run `hf auth login` or set HF_TOKEN")
        api = HfApi(token=token)
        card = files[0].with_name(CARD)
        _check_card(read_card(card), api.endpoint, headers)
        api.create_repo(repo_id, private=private, exist_ok=True)
        if private and not api.model_info(repo_id).private:
            raise TrackerError(f"{repo_id} exists and is public; make it private on the Hub, or choose another name")
        if revision:
            api.create_branch(repo_id, branch=revision, exist_ok=True)
        _keep_hub_edits(card, repo_id, revision, token)
        operations = [CommitOperationAdd(file.name, str(file)) for file in files]
        message = message or "Upload a dialogue state tracker"
        return api.create_commit(repo_id, operations, commit_message=message, revision=revision).commit_url


def _keep_hub_edits(card: Path, repo_id: str, revision: str | None, token: str | bool | None) -> None:
    """The bare card that the Hub makes for a new repository is no edit."""
    from huggingface_hub import hf_hub_download
    from huggingface_hub.utils import EntryNotFoundError

    with suppress(EntryNotFoundError):
        cache = card.parent.with_name("cache")
        published = read_card(Path(hf_hub_download(repo_id, CARD, revision=revision, token=token, cache_dir=cache)))
        if is_ours(published):
            write_card(card, keep_edits(read_card(card), published))


def _check_card(card: str, endpoint: str, headers: dict[str, str]) -> None:
    """The Hub would otherwise reject a card only once the repository is made, and leave that empty.

    ``ModelCard.validate`` is not used, because older clients send it to the public Hub whatever the endpoint.
    """
    from huggingface_hub.utils import get_session, hf_raise_for_status

    content = {"content": card, "repoType": "model"}
    hf_raise_for_status(get_session().post(f"{endpoint}/api/validate-yaml", json=content, headers=headers, timeout=60))
