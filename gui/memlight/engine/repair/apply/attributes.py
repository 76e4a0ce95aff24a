"""Extended attributes, which Python offers on Linux only. macOS keeps Finder tags in them."""

import os
import sys
from pathlib import Path

if sys.platform == "darwin":
    import ctypes
    from ctypes import c_char_p, c_int, c_size_t, c_ssize_t, c_uint32

    _libc = ctypes.CDLL(None, use_errno=True)
    _libc.listxattr.argtypes = [c_char_p, c_char_p, c_size_t, c_int]
    _libc.getxattr.argtypes = _libc.setxattr.argtypes = [
        c_char_p,
        c_char_p,
        c_char_p,
        c_size_t,
        c_uint32,
        c_int,
    ]
    _libc.listxattr.restype = _libc.getxattr.restype = c_ssize_t

    def _checked(result: int) -> int:
        if result < 0:
            raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
        return result

    def attribute_names(path: Path) -> list[str]:
        names = ctypes.create_string_buffer(_checked(_libc.listxattr(bytes(path), None, 0, 0)))
        size = _checked(_libc.listxattr(bytes(path), names, len(names), 0))
        return [os.fsdecode(name) for name in names.raw[:size].split(b"\0") if name]

    def get_attribute(path: Path, name: str) -> bytes:
        where = bytes(path), os.fsencode(name)
        value = ctypes.create_string_buffer(_checked(_libc.getxattr(*where, None, 0, 0, 0)))
        size = _checked(_libc.getxattr(*where, value, len(value), 0, 0))
        return value.raw[:size]

    def set_attribute(path: Path, name: str, value: bytes) -> None:
        _checked(_libc.setxattr(bytes(path), os.fsencode(name), value, len(value), 0, 0))

else:

    def attribute_names(path: Path) -> list[str]:
        return os.listxattr(path)

    def get_attribute(path: Path, name: str) -> bytes:
        return os.getxattr(path, name)

    def set_attribute(path: Path, name: str, value: bytes) -> None:
        os.setxattr(path, name, value)
