"""HDF5, which is also what MATLAB 7.3 writes."""

import functools
import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from depthid.domain.errors import InputError
from depthid.sources.options import RecordingOptions
from depthid.sources.recordings.stack import Pixels, Variable, check_unpacked, split
from depthid.sources.recordings.zipped import File, for_library, size_of

_BLOCK_BYTES = 128 << 20
_BEST_COMPRESSION = 5000  # deflate reaches about 1000 on zeros


def hdf5_variables(path: File, options: RecordingOptions) -> dict[str, Variable]:
    """Links to other files are not followed."""
    import h5py

    variables = {}

    def visit(name: str, node: Any) -> None:
        if isinstance(node, h5py.Dataset) and node.shape:
            # MATLAB stores columns first, so its arrays appear with their axes reversed.
            reverse = "MATLAB_class" in node.attrs
            slices = functools.partial(_slices, path, options, name, reverse)
            held_bytes = size_of(path) + sum(map(size_of, _other_files(path, options, node)))
            variables[name] = Variable(node.shape[::-1] if reverse else node.shape, node.dtype, slices, held_bytes)

    with h5py.File(for_library(path), "r", locking=False) as file:
        file.visititems(visit)
    return variables


def _other_files(path: File, options: RecordingOptions, dataset: Any) -> set[Path]:
    """Those that hold the pixels of a virtual dataset, or of one with external storage."""
    others = {source.file_name for source in dataset.virtual_sources()} if dataset.is_virtual else set()
    others |= {name for name, _, _ in dataset.external or ()}
    if not others:
        return set()
    # Even a source in this file may be a link to another.
    if options.max_bytes is not None or not isinstance(path, Path):
        raise InputError(f"{path}: {dataset.name} is virtual, or kept in other files; save it as a plain dataset")
    files = {(path.parent / name).resolve() for name in others - {"."}}
    if missing := sorted(file for file in files if not file.is_file()):  # HDF5 would fill in zeros
        raise InputError(f"{path}: {dataset.name} is kept in {missing[0]}, which is missing")
    return files - {path.resolve()}


def _slices(
    path: File, options: RecordingOptions, name: str, reverse: bool, axis: int | None
) -> Iterator[Pixels | OSError]:
    import h5py

    with h5py.File(for_library(path), "r", locking=False) as file:
        dataset = file[name]
        # HDF5 fills in what was never written, so a tiny file can claim any size.
        held_bytes = dataset.id.get_storage_size()
        if dataset.nbytes > max(_BLOCK_BYTES, held_bytes * _BEST_COMPRESSION) and not dataset.is_virtual:
            raise InputError(f"{path}: is truncated: it declares {dataset.nbytes:,} bytes and holds {held_bytes:,}")
        # A chunk is unpacked whole, and may be larger than its dataset.
        check_unpacked(path, math.prod(dataset.chunks or [0]) * dataset.dtype.itemsize, size_of(path), options)
        if axis is None:
            yield dataset[()].T if reverse else dataset[()]
            return
        axis = dataset.ndim - 1 - axis if reverse else axis
        # Whole chunks at a time, or each would be decompressed again for every frame in it.
        step = dataset.chunks[axis] if dataset.chunks else 1
        step = max(1, min(step, _BLOCK_BYTES * dataset.shape[axis] // dataset.nbytes))
        for start in range(0, dataset.shape[axis], step):
            try:
                block = dataset[(slice(None),) * axis + (slice(start, start + step),)]
            except OSError as error:
                yield from [error] * min(step, dataset.shape[axis] - start)
            else:
                yield from (frame.T if reverse else frame for frame in split(block, axis))
