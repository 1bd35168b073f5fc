"""PyTorch's two kinds of file, written without it. The layouts were compared with those of PyTorch 2.13."""

import pickle
import struct

import numpy as np

from tests.formats.carriers import zip_of

_STORAGES = {"f4": "Float", "f2": "Half", "u2": "BFloat16", "i8": "Long", "i4": "Int", "u1": "Byte"}


def _plain(value):
    return pickle.dumps(value, 2)[2:-1]


def _tensor(key, view):
    """A NumPy view stands for a tensor, and its base for the storage."""
    base = view if view.base is None else view.base
    kind = f"ctorch\n{_STORAGES[view.dtype.str[1:]]}Storage\n".encode()
    storage = b"(" + _plain("storage") + kind + _plain(key) + _plain("cpu") + _plain(base.size) + b"tQ"
    offset = (view.ctypes.data - base.ctypes.data) // view.itemsize
    layout = (offset, view.shape, tuple(step // view.itemsize for step in view.strides), False, {})
    return b"ctorch._utils\n_rebuild_tensor_v2\n(" + storage + b"".join(map(_plain, layout)) + b"tR", base.tobytes("A")


def saved(tensors, *, older=False):
    parts = [(name, *_tensor(str(key), view), view.itemsize) for key, (name, view) in enumerate(tensors.items())]
    index = b"\x80\x02}q\0(" + b"".join(_plain(name) + call for name, call, _, _ in parts) + b"u."
    if not older:
        return zip_of({"run/data.pkl": index} | {f"run/data/{key}": part[2] for key, part in enumerate(parts)})
    opening = b"".join(pickle.dumps(value, 2) for value in (0x1950A86A20F9469CFC6C, 1001, {"little_endian": True}))
    keys = pickle.dumps([str(key) for key in range(len(parts))], 2)
    return opening + index + keys + b"".join(struct.pack("<q", len(data) // size) + data for *_, data, size in parts)


def bfloat16(values):
    return (np.ascontiguousarray(values, "f4").view("u4") >> 16).astype("u2")
