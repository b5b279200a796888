"""Messages as MessagePack. Decoding checks every type, and never runs code."""

from functools import cache
from typing import Any

import msgspec
import numpy as np

from depthid.bus.interface import Kind
from depthid.domain.messages import Message

FORMAT_VERSION = 1
DTYPES = ("<f4", "<u2")


class Envelope(msgspec.Struct, frozen=True):
    """Each writer numbers its messages of a kind from 1, which is how a reader notices a loss of any cause."""

    version: int
    writer: str
    number: int
    body: msgspec.Raw


def encode(message: Message, writer: str, number: int) -> bytes:
    body = msgspec.Raw(msgspec.msgpack.encode(message, enc_hook=_from_numpy))
    return msgspec.msgpack.encode(Envelope(FORMAT_VERSION, writer, number, body))


def open_envelope(data: bytes) -> Envelope:
    """Raises ValueError."""
    envelope: Envelope = _decode(data, Envelope)
    return envelope


def decode(envelope: Envelope, kind: Kind) -> Message:
    """Raises ValueError."""
    if envelope.version != FORMAT_VERSION:
        raise ValueError(f"message format {envelope.version}, not {FORMAT_VERSION}: run one depthid version everywhere")
    message: Message = _decode(envelope.body, kind)
    return message


def _decode(data: bytes | msgspec.Raw, into: type) -> Any:
    try:
        return _decoder(into).decode(data)
    except (msgspec.DecodeError, RecursionError) as error:
        raise ValueError(str(error)) from error


@cache
def _decoder(into: type) -> msgspec.msgpack.Decoder[Any]:
    return msgspec.msgpack.Decoder(into, dec_hook=_to_array)


def _from_numpy(value: np.ndarray | np.generic) -> Any:
    if isinstance(value, np.generic):
        return value.item()
    return value.dtype.str, value.shape, value.tobytes()


def _to_array(_: type, value: Any) -> np.ndarray:
    dtype, shape, content = value
    if dtype not in DTYPES:
        raise ValueError(f"an array must be one of {DTYPES}")
    # A copy, because compiled kernels treat a read-only array as another type.
    array = np.frombuffer(content, dtype).reshape(shape).copy()
    if not np.isfinite(array).all():
        raise ValueError("an array holds NaN or infinity")
    return array
