"""Calls of the Hub's client: without telemetry, and with its failures turned into messages with a way out."""

from __future__ import annotations

import os
import re
import traceback
from contextlib import contextmanager, suppress
from typing import Any, Iterator

from ..errors import TrackerError

HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")
_LOG_IN = "log in with `hf auth login` or set HF_TOKEN"
_SECRET = re.compile(r"hf_\w{8,}|Bearer \S+|(?<=\w)\?[\w-]+=[^\s\"')]+")
"""Tokens, and the query of a signed address."""
_MOST_QUOTED = 400
_NO_FOLDER = "there is no folder"
_TELEMETRY_OFF = "HF_HUB_DISABLE_TELEMETRY"


@contextmanager
def hub_errors(name: str, *, writing: bool = False) -> Iterator[None]:
    """What the client or the server says may quote a token, so it is passed on only with those taken out."""
    try:
        with _without_telemetry():
            yield
    except TrackerError:
        raise
    except Exception as error:  # the client's errors share no base class with those of its transport
        reason = _explain(error, name, writing)
        if reason is None:
            raise
        parent = os.path.dirname(name)
        if not writing and os.path.isdir(parent) and not os.path.exists(name) and _NO_FOLDER not in reason:
            reason = f"{_NO_FOLDER} {name}; taken as a name on the Hub: {reason}"
        raise TrackerError(reason) from None


@contextmanager
def _without_telemetry() -> Iterator[None]:
    """Only for our calls, and unless the user has chosen. The client hands the setting on to Xet."""
    from huggingface_hub import constants

    before = getattr(constants, _TELEMETRY_OFF, False)
    setattr(constants, _TELEMETRY_OFF, before or _TELEMETRY_OFF not in os.environ)
    try:
        yield
    finally:
        setattr(constants, _TELEMETRY_OFF, before)


def _explain(error: BaseException, name: str, writing: bool) -> str | None:
    chain = [error]
    while (cause := chain[-1].__cause__) and len(chain) < 8:
        chain.append(cause)
    # By name, because the classes have moved between the releases of the client that ConvLab's users have.
    kinds = {kind.__name__ for link in chain for kind in type(link).__mro__}
    responses = [link.response for link in chain if getattr(link, "response", None) is not None]  # type: ignore
    status = responses[0].status_code if responses else None
    said = _reason(responses[0]) if responses else ""
    answer, cannot = (
        f"HTTP {status}{f': {said}' if said else ''}",
        f"cannot {'upload to' if writing else 'load'} {name}",
    )

    if "HFValidationError" in kinds:
        return f"{name!r} is neither a folder nor a valid Hub name, which is OWNER/NAME"
    if "LocalTokenNotFoundError" in kinds:
        return f"{name} needs a Hub token and none was found; {_LOG_IN}"
    if writing and status in (401, 403):
        return f"the Hub refused to write to {name} ({answer}); if the token may not write there, {_LOG_IN}"
    if "GatedRepoError" in kinds:
        return f"{name} is gated; ask for access on its Hub page, then {_LOG_IN}"
    if "RepositoryNotFoundError" in kinds:
        return f"{_NO_FOLDER} {name}, and the Hub has no such repository or it is private; if private, {_LOG_IN}"
    if "RevisionNotFoundError" in kinds:
        return f"{name} has no such revision; name one of its branches, tags or commits"
    if status in (401, 403):
        return f"the Hub refused access to {name} ({answer}); if the token may not read it, {_LOG_IN}"
    if "EntryNotFoundError" in kinds and "LocalEntryNotFoundError" not in kinds:
        missing = str(responses[0].url).rsplit("/", 1)[-1] if responses else "the file that is needed"
        return f"{name} has no {missing} on the Hub, so it is not a checkpoint or data set that this package reads"
    if any(map(_is_from_xet, chain)):
        return (
            f"{cannot}: the Hub answers, but the transfer by Xet, its storage service, failed "
            f"({answer if status else _quoted(str(error))}); try again, or set HF_HUB_DISABLE_XET=1 to do without it"
        )
    if status:
        return f"{cannot}: the Hub answered {answer}{'; try again later' * (status == 429 or status >= 500)}"
    if kinds & {"LocalEntryNotFoundError", "OfflineModeIsEnabled", "ConnectionError", "TransportError", "Timeout"}:
        offline = "the Hub is unreachable or offline mode is on; connect, check HF_ENDPOINT and unset HF_HUB_OFFLINE"
        return f"{cannot}: {offline}" if writing else f"{name} is not a folder or in the cache, and {offline}"
    if isinstance(error, (OSError, ValueError)):
        return f"{cannot}: {_quoted(''.join(str(error).strip().splitlines()[:1]))}"
    return None


def _is_from_xet(error: BaseException) -> bool:
    """Its library raises Python's own classes, so only the place tells."""
    return any("xet" in frame.f_code.co_name.split("_") for frame, _ in traceback.walk_tb(error.__traceback__))


def _reason(response: Any) -> str:
    """The server's own words, from a header or from either of the two forms of its JSON."""
    reasons = [response.headers.get("X-Error-Message")]
    with suppress(AttributeError, KeyError, RuntimeError, TypeError, ValueError):
        content = response.json()
        reasons += [content.get("error"), *(error["message"] for error in content.get("errors", ()))]
    text = "; ".join(dict.fromkeys(str(reason) for reason in reasons if reason))
    token = response.request.headers.get("Authorization", "").partition(" ")[2]
    return _quoted(text.replace(token, "[hidden]") if token else text)


def _quoted(text: str) -> str:
    line = " ".join(_SECRET.sub("[hidden]", text).split())
    return "".join(filter(str.isprintable, line))[:_MOST_QUOTED]
