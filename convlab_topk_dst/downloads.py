"""Find a checkpoint by name, and turn the Hub client's failures into messages with a way out."""

from __future__ import annotations

import os
import re
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Iterator

from .errors import TrackerError

BUNDLED = ("topk", "ddsa")
HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")
_LOG_IN = "log in with `hf auth login` or set HF_TOKEN"


def locate_checkpoint(name: str | os.PathLike[str], **hub_options: Any) -> Path:
    """The folder of a bundled checkpoint, of a local one, or of one that is downloaded into the Hub's cache."""
    if not isinstance(name, (str, os.PathLike)):
        raise TrackerError(f"a model is named by text or a path, not by {name!r}")
    if name in BUNDLED:
        return Path(__file__).with_name("pretrained") / str(name)
    path = Path(name).expanduser()
    if path.is_dir():
        return path
    if path.exists():
        raise TrackerError(f"{name} is a file; name the checkpoint's folder")
    if not isinstance(name, str) or not HUB_NAME.fullmatch(name):
        raise TrackerError(f"there is no model {name}: name {', '.join(BUNDLED)}, a checkpoint's folder or OWNER/NAME")
    return _download(name, hub_options)


def _download(name: str, options: dict[str, Any]) -> Path:
    from huggingface_hub import hf_hub_download, snapshot_download

    from .checkpoint import CONFIG, RECORD, REQUIRED_FILES, read_config

    with hub_errors(name):
        # The config comes first, so that another model's weights are never downloaded.
        read_config(Path(hf_hub_download(name, CONFIG, **options)).parent, name)
        return Path(snapshot_download(name, allow_patterns=[*REQUIRED_FILES, RECORD], **options))


@contextmanager
def hub_errors(name: str, *, writing: bool = False) -> Iterator[None]:
    """The client's own messages are never passed on, as they may quote a token."""
    try:
        yield
    except TrackerError:
        raise
    except Exception as error:  # the client's errors share no base class with those of its transport
        reason = _explain(error, name, writing)
        if reason is None:
            raise
        raise TrackerError(reason) from None


def _explain(error: BaseException, name: str, writing: bool) -> str | None:
    chain = [error]
    while (cause := chain[-1].__cause__) and len(chain) < 8:
        chain.append(cause)
    # By name, because the classes have moved between the releases of the client that ConvLab's users have.
    kinds = {kind.__name__ for link in chain for kind in type(link).__mro__}
    responses = [link.response for link in chain if getattr(link, "response", None) is not None]  # type: ignore
    status = responses[0].status_code if responses else None

    if "HFValidationError" in kinds:
        return f"{name!r} is neither a folder nor a valid Hub name, which is OWNER/NAME"
    if "LocalTokenNotFoundError" in kinds:
        return f"{name} needs a Hub token and none was found; {_LOG_IN}"
    if writing and status in (401, 403):
        return f"the Hub refused to write to {name} (HTTP {status}); {_LOG_IN}, with a token that may write there"
    if "GatedRepoError" in kinds:
        return f"{name} is gated; ask for access on its Hub page, then {_LOG_IN}"
    if "RepositoryNotFoundError" in kinds:
        return f"there is no folder {name}, and the Hub has no such repository or it is private; if private, {_LOG_IN}"
    if "RevisionNotFoundError" in kinds:
        return f"{name} has no such revision; name one of its branches, tags or commits"
    if status in (401, 403):
        return f"the Hub refused access to {name} (HTTP {status}); {_LOG_IN}, with a token that may read it"
    if "EntryNotFoundError" in kinds and "LocalEntryNotFoundError" not in kinds:
        missing = str(responses[0].url).rsplit("/", 1)[-1] if responses else "the file that is needed"
        return f"{name} has no {missing} on the Hub, so it is not a checkpoint or data set that this package reads"
    if status:
        return f"the Hub answered HTTP {status} for {name}; try again later"
    if kinds & {"LocalEntryNotFoundError", "OfflineModeIsEnabled", "ConnectionError", "TransportError", "Timeout"}:
        cannot = "the Hub is unreachable or offline mode is on; connect, check HF_ENDPOINT and unset HF_HUB_OFFLINE"
        return (
            f"cannot upload to {name}: {cannot}" if writing else f"{name} is not a folder or in the cache, and {cannot}"
        )
    if isinstance(error, (OSError, ValueError)):
        reason = re.sub(r"hf_\w{8,}|Bearer \S+", "[token]", str(error).strip().split("\n")[0])
        return f"cannot {'upload to' if writing else 'load'} {name}: {reason}"
    return None
