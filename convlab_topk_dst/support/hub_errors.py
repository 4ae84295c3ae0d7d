"""Turn the Hub client's failures into messages with a way out."""

from __future__ import annotations

import re
from contextlib import contextmanager
from typing import Iterator

from ..errors import TrackerError

HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")
_LOG_IN = "log in with `hf auth login` or set HF_TOKEN"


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
