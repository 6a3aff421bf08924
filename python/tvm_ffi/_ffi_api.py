"""Each of the runtime's global functions `ffi.<Name>`, as `<Name>`."""

from .registry import init_ffi_api

init_ffi_api("ffi", __name__)
