"""The bus between processes and PCs: one capped Redis stream for each kind of message."""

import math
import secrets
import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlencode

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from depthid.bus import codec
from depthid.bus.interface import BACKLOG, RETAINED, BusError, Delivery, Emptied, Kind, Lost, Malformed
from depthid.domain.errors import InputError
from depthid.domain.messages import Message, Preview, TrackPatch

EPOCH_KEY = "depthid:epoch"  # random, and set anew by whoever first finds it missing
FIELD = b"message"
BEGINNING = b"0-0"
TIMEOUT_S = 3.0
CHECK_INTERVAL_S = 1.0  # also the longest blocking read, so it must stay below TIMEOUT_S
BACK_OFF_S = 0.25
PICTURES: tuple[Kind, ...] = (Preview, TrackPatch)
PICTURE_LIFETIME_S = 10  # after the last one of a request
MAX_WRITERS = 1000  # remembered by a reader; every restart is a new writer


def stream_key(kind: Kind) -> str:
    return f"depthid:{kind.__name__}"


class RedisBus:
    """Connects on first use, and again after any failure."""

    def __init__(self, url: str, *, password: str | None = None, ca_certificate: Path | None = None) -> None:
        self._client = _make_client(url, password, ca_certificate)
        where = self._client.connection_pool.connection_kwargs
        self.address = where.get("path") or f"{where.get('host', 'localhost')}:{where.get('port', 6379)}"
        self._writer = secrets.token_hex(6)
        self._numbers = Counter[Kind]()
        self._locks = {kind: threading.Lock() for kind in (*RETAINED, *BACKLOG)}
        self._clock_offset_s = time.time() - time.monotonic()

    @contextmanager
    def connected(self) -> Iterator[Any]:
        try:
            yield self._client
        except (redis.RedisError, OSError) as error:
            raise BusError(f"Redis at {self.address}: {error}") from error

    def check(self) -> None:
        """Raises InputError if the settings are wrong, and BusError if waiting may help."""
        try:
            self.synchronise()
        except BusError as error:
            if isinstance(error.__cause__, redis.AuthenticationError):
                raise InputError(f"Redis at {self.address} wants another password; set redis.password") from error
            if "CERTIFICATE_VERIFY_FAILED" in str(error):
                raise InputError(f"{error} Check the URL's host name and redis.ca_certificate") from error
            raise

    def synchronise(self) -> bytes:
        """Set this bus's clock by Redis's, and return a value that changes when Redis loses its data."""
        with self.connected() as client:
            pipeline = client.pipeline().set(EPOCH_KEY, secrets.token_hex(8), nx=True).get(EPOCH_KEY).time()
            asked_s = time.monotonic()
            _, epoch, (seconds, microseconds) = pipeline.execute()
        redis_s = seconds + microseconds / 1e6
        # Redis read its clock between question and answer. Moving no further than that keeps slow answers harmless.
        self._clock_offset_s = min(max(self._clock_offset_s, redis_s - time.monotonic()), redis_s - asked_s)
        return bytes(epoch)

    def now_s(self) -> float:
        return time.monotonic() + self._clock_offset_s

    def publish(self, message: Message) -> None:
        kind = type(message)
        key = stream_key(kind)
        with self._locks[kind], self.connected() as client:
            self._numbers[kind] += 1
            entry = {FIELD: codec.encode(message, self._writer, self._numbers[kind])}
            if kind in RETAINED:
                _erase(client.pipeline(), kind).xadd(key, entry).execute()
            elif kind in PICTURES:
                pipeline = client.pipeline().xadd(key, entry, maxlen=BACKLOG[kind], approximate=False)
                pipeline.expire(key, PICTURE_LIFETIME_S).execute()
            else:
                client.xadd(key, entry, maxlen=BACKLOG[kind], approximate=False)

    def subscribe(self, *kinds: Kind) -> "RedisSubscription":
        return RedisSubscription(self, kinds)

    def purge(self) -> None:
        with self.connected() as client:
            pipeline = client.pipeline()
            for kind in BACKLOG:
                _erase(pipeline, kind)
            pipeline.execute()

    def close(self) -> None:
        self._client.close()


def _make_client(url: str, password: str | None, ca_certificate: Path | None) -> redis.Redis:
    tls: dict[str, Any] = {"ssl_check_hostname": True} if url.startswith("rediss://") else {}
    if ca_certificate:
        if not tls:
            raise InputError("redis.ca_certificate is set, so the Redis URL must begin with rediss://")
        if not ca_certificate.is_file():
            raise InputError(f"{ca_certificate}: no such file (redis.ca_certificate)")
        tls["ssl_ca_certs"] = str(ca_certificate)
    try:
        # No retries: repeating an XADD could deliver it twice, and a live frame is not worth waiting for.
        client: redis.Redis = redis.Redis.from_url(
            _without_reply_options(url),
            password=password,
            protocol=2,
            retry=Retry(NoBackoff(), 0),
            socket_timeout=TIMEOUT_S,
            socket_connect_timeout=TIMEOUT_S,
            **tls,
        )
        client.connection_pool.connection_class(**client.connection_pool.connection_kwargs)  # checks the URL's options
    except (ValueError, TypeError, redis.RedisError):
        # The library's message may quote part of a password.
        raise InputError("the Redis URL must look like redis://host:6379, or rediss://host:6379 for TLS") from None
    return client


def _without_reply_options(url: str) -> str:
    """A URL may be shared with other programs, and would outrank the arguments. Replies are read as bytes, in RESP2."""
    address, _, query = url.partition("?")
    kept = urlencode([pair for pair in parse_qsl(query) if pair[0] not in ("protocol", "decode_responses")])
    return f"{address}?{kept}" if kept else address


def _erase(pipeline: Any, kind: Kind) -> Any:
    """Trimming to nothing frees the entries' bytes, unlike XDEL, and keeps the ids rising, unlike DEL."""
    return pipeline.xtrim(stream_key(kind), maxlen=0, approximate=False)


class RedisSubscription:
    def __init__(self, bus: RedisBus, kinds: tuple[Kind, ...]) -> None:
        self._bus = bus
        self._kinds = {stream_key(kind).encode(): kind for kind in kinds}
        self._positions: dict[bytes, bytes] = {}
        self._numbers: dict[tuple[Kind, str], int] = {}  # the latest from each writer, least recently heard first
        self._epoch: bytes | None = None
        self._checked_s = -math.inf
        with suppress(BusError):
            self._check()

    def read(self, timeout_s: float) -> list[Delivery]:
        try:
            if time.monotonic() - self._checked_s >= CHECK_INTERVAL_S and self._check():
                return [Emptied()]
            block_ms = math.ceil(1000 * min(timeout_s, CHECK_INTERVAL_S))
            with self._bus.connected() as client:
                streams = client.xread(self._positions, block=block_ms if block_ms > 0 else None)
        except BusError:
            self._checked_s = -math.inf
            time.sleep(BACK_OFF_S)
            raise
        deliveries: list[Delivery] = []
        for key, entries in streams:
            kind = self._kinds[key]
            self._positions[key] = entries[-1][0]
            for _, fields in entries:
                deliveries += self._unpack(kind, fields.get(FIELD, b""), overrun=len(entries) == BACKLOG.get(kind))
        return deliveries

    def _check(self) -> bool:
        """Whether Redis has lost its data since the last look."""
        epoch = self._bus.synchronise()
        emptied = self._epoch not in (None, epoch)
        if self._epoch is None:
            self._positions = {key: self._start(key) for key in self._kinds}
        elif emptied:
            self._positions = dict.fromkeys(self._kinds, BEGINNING)  # its clock, and so its ids, may have gone back
        self._epoch, self._checked_s = epoch, time.monotonic()
        return emptied

    def _start(self, key: bytes) -> bytes:
        if self._kinds[key] in RETAINED:
            return BEGINNING
        with self._bus.connected() as client:
            newest = client.xrevrange(key, count=1)
        return newest[0][0] if newest else BEGINNING

    def _unpack(self, kind: Kind, data: bytes, *, overrun: bool) -> Iterator[Delivery]:
        try:
            envelope = codec.open_envelope(data)
            # What a writer sent before this reader first heard it is no loss, unless the reader was overrun.
            previous = self._numbers.pop((kind, envelope.writer), 0 if overrun else envelope.number - 1)
            self._numbers[kind, envelope.writer] = max(previous, envelope.number)
            if len(self._numbers) > MAX_WRITERS:
                del self._numbers[next(iter(self._numbers))]
            if envelope.number > previous + 1 and kind not in RETAINED:
                yield Lost(kind, envelope.number - previous - 1)
            if envelope.number > previous:
                yield codec.decode(envelope, kind)
        except ValueError as error:
            yield Malformed(kind, str(error))

    def close(self) -> None:
        """Nothing to release: each read borrows one of the bus's connections."""
