"""The Python API: enrol and identify recordings and arrays, without the service."""

from depthid.library.opening import open_recording
from depthid.library.recogniser import Recogniser
from depthid.pipeline.tables import write_csv, write_mot

__all__ = ["Recogniser", "open_recording", "write_csv", "write_mot"]
