"""Calling PDFium thousands of times a page. Handles are plain addresses here, as typed pointers are slow to make."""

import ctypes
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import repeat
from typing import Any

import numpy as np
import pypdfium2.raw as pdfium_c
from numpy.typing import DTypeLike, NDArray


@cache
def bind(name: str) -> Callable[..., Any]:
    """A function of PDFium that takes and gives addresses. It keeps the GIL, so it should be a quick one."""

    def plain(kind: Any) -> Any:
        return ctypes.c_void_p if kind and issubclass(kind, ctypes._Pointer) else kind

    function = getattr(pdfium_c, name)
    return ctypes.PYFUNCTYPE(plain(function.restype), *map(plain, function.argtypes))(address(function))


def address(handle: Any) -> int:
    return ctypes.cast(handle, ctypes.c_void_p).value or 0


def each(name: str, items: Iterable[int], of: int | None = None) -> list[Any]:
    """What a function returns for each item: a handle, or an index into the object `of`."""
    return list(map(bind(name), items) if of is None else map(bind(name), repeat(of), items))


def table(name: str, items: Sequence[int], kind: DTypeLike, width: int, of: int | None = None) -> NDArray[np.float64]:
    """A row for each item, of the `width` numbers that a function writes into one struct or through a pointer each."""
    function: Any = bind(name)
    rows = np.zeros((len(items), width), kind)
    inputs = [items] if of is None else [repeat(of), items]
    start, step = rows.ctypes.data, width * rows.itemsize
    count = len(function.argtypes) - len(inputs)
    outputs = [range(start + column * rows.itemsize, start + rows.nbytes, step) for column in range(count)]
    list(map(function, *inputs, *outputs, strict=False))
    return np.nan_to_num(rows.astype(np.float64), posinf=0, neginf=0)


def font_string(getter: Callable[..., int], font: Any) -> str:
    buffer = ctypes.create_string_buffer(getter(font, None, 0) or 1)
    getter(font, buffer, len(buffer))
    return buffer.value.decode("latin-1")
