"""NumPy, MATLAB and HDF5 files, as named arrays that have not been read yet."""

import functools
import math
import zipfile
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy

from depthid.domain.errors import InputError
from depthid.sources.options import RecordingOptions
from depthid.sources.recordings.hdf5 import hdf5_variables
from depthid.sources.recordings.stack import MAX_LOADED_BYTES, Pixels, Variable, split
from depthid.sources.recordings.zipped import File, for_library, size_of

_MATLAB_TYPES = {"double": "f8", "single": "f4", "logical": "?"} | {
    name: name for bits in (8, 16, 32, 64) for name in (f"int{bits}", f"uint{bits}")
}


def _check_loadable(path: File, size_bytes: int) -> None:
    if size_bytes > MAX_LOADED_BYTES:
        raise InputError(
            f"{path}: declares {size_bytes / 2**30:,.1f} GB that must be read at once; the limit is "
            f"{MAX_LOADED_BYTES >> 30} GB. Save it as .npy or .h5 with the frames along the first axis"
        )


def _npy_variable(path: File, opener: Callable[[], AbstractContextManager[IO[bytes]]], size: int) -> Variable:
    with opener() as file:
        read_header = npy.read_array_header_1_0 if npy.read_magic(file) == (1, 0) else npy.read_array_header_2_0
        shape, fortran, dtype = read_header(file)
        start = file.tell()
    size_bytes = math.prod(shape) * dtype.itemsize

    def slices(axis: int | None) -> Iterator[Pixels]:
        if start + size_bytes > size:
            raise InputError(f"{path}: is truncated: it declares {size_bytes:,} bytes and holds {size - start:,}")
        with opener() as file:
            if axis is None or math.prod(shape[axis + 1 :] if fortran else shape[:axis]) > 1:
                _check_loadable(path, size_bytes)
                yield from split(npy.read_array(file, allow_pickle=False), axis)
                return
            file.seek(start)
            for _ in range(shape[axis]):
                values = np.frombuffer(file.read(size_bytes // shape[axis]), dtype)
                yield values.reshape(shape[:axis] + shape[axis + 1 :], order="F" if fortran else "C")

    return Variable(shape, dtype, slices, size_of(path))


def npy_variables(path: File, options: RecordingOptions) -> dict[str, Variable]:
    return {"": _npy_variable(path, lambda: path.open("rb"), size_of(path))}


def npz_variables(path: File, options: RecordingOptions) -> dict[str, Variable]:
    archive = zipfile.ZipFile(for_library(path))  # closed with the last variable that refers to it
    return {
        member.filename.removesuffix(".npy"): _npy_variable(
            path, functools.partial(archive.open, member), member.file_size
        )
        for member in archive.infolist()
        if member.filename.endswith(".npy")
    }


def mat_variables(path: File, options: RecordingOptions) -> dict[str, Variable]:
    with path.open("rb") as file:
        if file.read(10) == b"MATLAB 7.3":
            return hdf5_variables(path, options)
    from scipy.io import loadmat, whosmat

    def variable(name: str, shape: tuple[int, ...], dtype: np.dtype[Any]) -> Variable:
        @functools.cache
        def load() -> Any:
            _check_loadable(path, math.prod(shape) * dtype.itemsize)
            return loadmat(for_library(path), variable_names=[name])[name]

        return Variable(shape, dtype, lambda axis: split(load(), axis), size_of(path))

    return {
        name: variable(name, shape, np.dtype(_MATLAB_TYPES.get(kind, "O")))
        for name, shape, kind in whosmat(for_library(path))
    }


CONTAINERS = {
    ".npy": npy_variables,
    ".npz": npz_variables,
    ".mat": mat_variables,
    ".h5": hdf5_variables,
    ".hdf5": hdf5_variables,
}
