"""NumPy, MATLAB and HDF5 files, as named arrays that have not been read yet."""

import functools
import math
import zipfile
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy

from depthid.domain.errors import InputError
from depthid.sources.recordings.stack import MAX_LOADED_BYTES, Pixels

_MATLAB_TYPES = {"double": "f8", "single": "f4", "logical": "?"} | {
    name: name for bits in (8, 16, 32, 64) for name in (f"int{bits}", f"uint{bits}")
}
_BEST_COMPRESSION = 5000  # deflate reaches about 1000 on zeros
_HDF5_BLOCK_BYTES = 128 << 20


@dataclass(frozen=True, slots=True)
class Variable:
    shape: tuple[int, ...]  # as the program that wrote it saw it
    dtype: np.dtype[Any]
    # Along one axis; None gives the whole array, once. An error stands in for a damaged slice that can be stepped over.
    slices: Callable[[int | None], Iterator[Pixels | OSError]]


def _split(array: Pixels, axis: int | None) -> Iterator[Pixels]:
    return iter([array] if axis is None else np.moveaxis(array, axis, 0))


def _check_loadable(path: Path, size_bytes: int) -> None:
    if size_bytes > MAX_LOADED_BYTES:
        raise InputError(
            f"{path}: declares {size_bytes / 2**30:,.1f} GB that must be read at once; the limit is "
            f"{MAX_LOADED_BYTES >> 30} GB. Save it as .npy or .h5 with the frames along the first axis"
        )


def _npy_variable(path: Path, opener: Callable[[], AbstractContextManager[IO[bytes]]], size: int) -> Variable:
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
                yield from _split(npy.read_array(file, allow_pickle=False), axis)
                return
            file.seek(start)
            for _ in range(shape[axis]):
                values = np.frombuffer(file.read(size_bytes // shape[axis]), dtype)
                yield values.reshape(shape[:axis] + shape[axis + 1 :], order="F" if fortran else "C")

    return Variable(shape, dtype, slices)


def npy_variables(path: Path) -> dict[str, Variable]:
    return {"": _npy_variable(path, lambda: path.open("rb"), path.stat().st_size)}


def npz_variables(path: Path) -> dict[str, Variable]:
    archive = zipfile.ZipFile(path)  # closed with the last variable that refers to it
    return {
        member.filename.removesuffix(".npy"): _npy_variable(
            path, functools.partial(archive.open, member), member.file_size
        )
        for member in archive.infolist()
        if member.filename.endswith(".npy")
    }


def mat_variables(path: Path) -> dict[str, Variable]:
    with path.open("rb") as file:
        if file.read(10) == b"MATLAB 7.3":
            return hdf5_variables(path)
    from scipy.io import loadmat, whosmat

    def variable(name: str, shape: tuple[int, ...], dtype: np.dtype[Any]) -> Variable:
        @functools.cache
        def load() -> Any:
            _check_loadable(path, math.prod(shape) * dtype.itemsize)
            return loadmat(path, variable_names=[name])[name]

        return Variable(shape, dtype, lambda axis: _split(load(), axis))

    return {name: variable(name, shape, np.dtype(_MATLAB_TYPES.get(kind, "O"))) for name, shape, kind in whosmat(path)}


def hdf5_variables(path: Path) -> dict[str, Variable]:
    import h5py

    variables = {}

    def visit(name: str, node: Any) -> None:
        if isinstance(node, h5py.Dataset) and node.shape:
            # MATLAB stores columns first, so its arrays appear with their axes reversed.
            reverse = "MATLAB_class" in node.attrs
            slices = functools.partial(_hdf5_slices, path, name, reverse)
            variables[name] = Variable(node.shape[::-1] if reverse else node.shape, node.dtype, slices)

    with h5py.File(path, locking=False) as file:
        file.visititems(visit)
    return variables


def _hdf5_slices(path: Path, name: str, reverse: bool, axis: int | None) -> Iterator[Pixels | OSError]:
    import h5py

    with h5py.File(path, locking=False) as file:
        dataset = file[name]
        # HDF5 fills in what was never written, so a tiny file can claim any size.
        held_bytes = dataset.id.get_storage_size()
        if dataset.nbytes > max(_HDF5_BLOCK_BYTES, held_bytes * _BEST_COMPRESSION) and not dataset.is_virtual:
            raise InputError(f"{path}: is truncated: it declares {dataset.nbytes:,} bytes and holds {held_bytes:,}")
        if axis is None:
            yield dataset[()].T if reverse else dataset[()]
            return
        axis = dataset.ndim - 1 - axis if reverse else axis
        # Whole chunks at a time, or each would be decompressed again for every frame in it.
        step = dataset.chunks[axis] if dataset.chunks else 1
        step = max(1, min(step, _HDF5_BLOCK_BYTES * dataset.shape[axis] // dataset.nbytes))
        for start in range(0, dataset.shape[axis], step):
            try:
                block = dataset[(slice(None),) * axis + (slice(start, start + step),)]
            except OSError as error:
                yield from [error] * min(step, dataset.shape[axis] - start)
            else:
                yield from (frame.T if reverse else frame for frame in _split(block, axis))


CONTAINERS = {
    ".npy": npy_variables,
    ".npz": npz_variables,
    ".mat": mat_variables,
    ".h5": hdf5_variables,
    ".hdf5": hdf5_variables,
}
