"""The one way that sources reach the network."""

import re
import time
from base64 import b64encode
from collections.abc import Callable, Mapping
from contextlib import suppress
from importlib.metadata import version
from typing import Any, Protocol
from urllib.parse import parse_qsl, quote, unquote, urljoin, urlsplit

import requests
import tenacity
import urllib3

from eventdetect.sources import threads
from eventdetect.sources.base import Busy, CutOff, Paused, Refused, Reply, Source, SourceError, Unanswered
from eventdetect.wording import duration

MAX_WAIT_SECONDS = 120  # A host that wants a longer pause is left for the next run.
MAX_QUEUE_SECONDS = 480  # While other tasks keep taking the host's turn.
MAX_PAUSE_SECONDS = 6 * 3600  # The longest Retry-After that is believed.
MAX_REDIRECTS = 3
_OVERLOADED = {429, 503}
_FAULTY = {408, 500, 502, 504}
_MOVED = {301, 302, 303, 307, 308}


class RateLimits(Protocol):
    """Turns at each host, shared by every process."""

    def take(self, host: str, interval: float) -> float:
        """Take the host's turn and return 0, or return the seconds until it is free."""

    def pause(self, host: str, seconds: float) -> None:
        """Let nobody ask the host for this long."""

    def slow_down(self, host: str, interval: float) -> None:
        """After a refusal: leave the host alone for some minutes, and then space the turns more widely."""

    def speed_up(self, host: str) -> None:
        """After an answer: bring the turns a little closer."""


class _Session(requests.Session):
    def get_redirect_target(self, resp: requests.Response) -> None:
        """Told not to follow a redirect, requests would still read its body, with no limit."""


class Client:
    """Makes requests under one source's configured address, within that source's limits."""

    product = f"eventdetect/{version('eventdetect')}"

    def __init__(self, source: Source, limits: RateLimits, secret: str | None) -> None:
        self.validators: dict[str, str] = {}  # If-None-Match and If-Modified-Since, kept from poll to poll.
        self._source, self._limits = source, limits
        self._address = urlsplit(source.url)
        self._host = self._address.netloc.rpartition("@")[2].lower()
        # A service that sheds load has turns of its own, or its pauses would stop other sources behind the same proxy.
        self._queue = f"{self._host} {source.default_name()}" if source.sheds_load else self._host
        if not secret and self._address.username:
            secret = unquote(f"{self._address.username}:{self._address.password or ''}")
        self._secret = (secret or "").strip()
        self._session = _Session()
        self._session.headers["User-Agent"] = f"{self.product} (news event detection)"

    def request(
        self,
        path: str = "",
        *,
        params: Mapping[str, Any] | None = None,
        json: object = None,
        headers: Mapping[str, str] | None = None,
        accept: tuple[int, ...] = (200,),
        is_throttled: Callable[[Reply], bool] = lambda _: False,
    ) -> Reply:
        """GET `path` under the source's address, or POST `json` to it. A status outside `accept` is an error."""
        path = f"{self._address.path.rstrip('/')}/{path}" if path else self._address.path
        url = self._address._replace(netloc=self._host, path=path).geturl()
        options = {"method": "GET" if json is None else "POST", "json": json, "headers": headers}

        def attempt() -> Reply:
            reply = self._follow(url, params, options)
            if reply.status in _OVERLOADED | _FAULTY or is_throttled(reply):
                with suppress(urllib3.exceptions.InvalidHeader, ValueError, OverflowError):
                    seconds = urllib3.Retry().parse_retry_after(reply.headers.get("Retry-After", ""))
                    self._limits.pause(self._queue, min(seconds, MAX_PAUSE_SECONDS))
                trouble = Busy if reply.status in _FAULTY else Refused
                raise trouble("throttled" if reply.status == 200 else f"HTTP {reply.status}")
            if reply.status not in accept:
                raise SourceError(f"HTTP {reply.status}")
            return reply

        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(Busy),
            stop=tenacity.stop_after_attempt(self._source.retries + 1),
            wait=tenacity.wait_exponential(2 * self._source.interval_seconds, max=60),
            reraise=True,
        )
        try:
            reply = retrying(attempt)
        except Refused:
            if self._source.sheds_load:
                self._limits.slow_down(self._queue, self._source.interval_seconds)
            raise
        if self._source.sheds_load:
            self._limits.speed_up(self._queue)
        return reply

    def redact(self, text: str) -> str:
        """Servers echo what they were sent, so whatever is shown or stored passes through here."""
        secrets = {self._secret, self._secret.partition(":")[2], self._secret.rpartition(" ")[2]}
        secrets.add(self._authorization().partition(" ")[2] if self._secret else "")
        secrets |= {value for _, value in parse_qsl(self._address.query) if len(value) >= 8}
        secrets |= {part for part in self._address.path.split("/") if len(part) >= 16}
        spellings = {spelling for secret in secrets if secret for spelling in (secret, quote(secret, safe=""))}
        for spelling in sorted(spellings, key=len, reverse=True):
            text = text.replace(spelling, "***")
        return text

    def _follow(self, url: str, params: Mapping[str, Any] | None, options: dict[str, Any]) -> Reply:
        for _ in range(MAX_REDIRECTS + 1):
            self._wait_for_turn()
            reply = self._send(url, options | {"params": params})
            if reply.status not in _MOVED or options["method"] != "GET":
                return reply
            url, params = _redirect(url, reply.headers.get("Location", "")), None
        raise SourceError(f"redirected more than {MAX_REDIRECTS} times")

    def _wait_for_turn(self) -> None:
        interval = self._source.interval_seconds
        give_up = time.monotonic() + MAX_QUEUE_SECONDS
        while wait := self._limits.take(self._queue, interval):
            if wait > max(MAX_WAIT_SECONDS, interval) or time.monotonic() > give_up:
                raise Paused(f"rate limited: the host is not to be asked for another {duration(wait)}")
            time.sleep(wait)

    def _send(self, url: str, options: dict[str, Any]) -> Reply:
        """A socket's timeout starts again with each byte and leaves out DNS, so a thread does the waiting."""
        seconds = self._source.timeout_seconds
        opened: list[requests.Response] = []
        auth = self._sign if self._secret else None

        def download() -> Reply:
            with self._session.request(
                url=url, auth=auth, timeout=seconds + 1, stream=True, allow_redirects=False, **options
            ) as response:
                opened.append(response)
                return Reply(response.status_code, response.headers, self._read(response))

        # The libraries' own messages quote the address and headers, so none is passed on.
        try:
            return threads.start(download).result(seconds)
        except TimeoutError:
            with suppress(IndexError, OSError, RuntimeError, ValueError):
                opened[0].raw.shutdown()
            raise Unanswered(f"no complete reply in {seconds:g} s") from None
        except requests.exceptions.SSLError:
            raise SourceError("TLS failed: the certificate is not trusted, or the server does not use TLS") from None
        except (requests.ConnectionError, requests.exceptions.ChunkedEncodingError) as error:
            if isinstance(next(iter(error.args), None), urllib3.exceptions.MaxRetryError):
                raise Busy("could not connect") from None
            raise CutOff("the reply was cut off") from None
        except (OSError, ValueError, urllib3.exceptions.HTTPError) as error:
            raise (Unanswered if opened else SourceError)(f"the request failed ({type(error).__name__})") from None

    def _read(self, response: requests.Response) -> bytes:
        body = bytearray()
        for chunk in response.iter_content(1 << 16):  # Decompressed, a chunk at a time.
            body += chunk
            if len(body) > self._source.max_megabytes * 1e6:
                raise SourceError(f"the reply is larger than {self._source.max_megabytes:g} MB")
        return bytes(body)

    def _authorization(self) -> str:
        if re.match(r"(?i)(Basic|Bearer|ApiKey) ", self._secret):
            return self._secret
        return f"Basic {b64encode(self._secret.encode()).decode()}" if ":" in self._secret else f"Bearer {self._secret}"

    def _sign(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        request.headers["Authorization"] = self._authorization()
        return request


def _redirect(url: str, location: str) -> str:
    """A redirect is a link found in a reply. It may change the path or move to https, and nothing else."""
    try:
        old, new = urlsplit(url), urlsplit(urljoin(url, location))
    except ValueError:
        raise SourceError("redirected to an invalid address") from None
    if new.netloc.lower() != old.netloc or new.scheme not in (old.scheme, "https"):
        place = f"{new.scheme}://{new.netloc.rpartition('@')[2]}"
        raise SourceError(f"redirected to {place}, which is not configured: if it has moved there, change its url")
    return new._replace(netloc=old.netloc).geturl()
