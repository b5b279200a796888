"""Tells who is in a room from depth alone.

The names in `__all__` are the public Python API; the modules below this one may change.
"""

from typing import TYPE_CHECKING

from depthid.domain.errors import InputError

if TYPE_CHECKING:
    from depthid.library import Recogniser, open_recording, write_csv, write_mot

    __version__: str

__all__ = ["InputError", "Recogniser", "open_recording", "write_csv", "write_mot"]


def __getattr__(name: str) -> object:
    # On first use, so that the command line starts without numpy and ONNX Runtime.
    if name == "__version__":
        from importlib.metadata import version

        return version(__name__)
    if name in __all__:
        from depthid import library

        return getattr(library, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__, "__version__"})
