"""A DLPack producer made by hand, for the corners that no framework reaches without a GPU."""

import ctypes as c

CPU, CUDA, OPENCL = 1, 2, 4
READ_ONLY, COPIED, PADDED = 1, 2, 4


def structure(name, **fields):
    return type(name, (c.Structure,), {"_fields_": list(fields.items())})


Deleter = c.CFUNCTYPE(None, c.c_void_p)
Version = c.c_uint32 * 2
Extents = c.POINTER(c.c_int64)
DLTensor = structure(
    "DLTensor",
    data=c.c_void_p,
    device=c.c_int32 * 2,
    ndim=c.c_int32,
    code=c.c_uint8,
    bits=c.c_uint8,
    lanes=c.c_uint16,
    shape=Extents,
    strides=Extents,
    byte_offset=c.c_uint64,
)
Legacy = structure("Legacy", tensor=DLTensor, context=c.c_void_p, deleter=Deleter)
Versioned = structure(
    "Versioned",
    version=Version,
    context=c.c_void_p,
    deleter=Deleter,
    flags=c.c_uint64,
    tensor=DLTensor,
)

Out = c.POINTER(c.c_void_p)
SetError = c.CFUNCTYPE(None, c.c_void_p, c.c_char_p, c.c_char_p)
Allocate = c.CFUNCTYPE(c.c_int, c.POINTER(DLTensor), Out, c.c_void_p, SetError)
Export = c.CFUNCTYPE(c.c_int, c.py_object, Out)
Import = c.CFUNCTYPE(c.c_int, c.POINTER(Versioned), Out)
GetStream = c.CFUNCTYPE(c.c_int, c.c_int32, c.c_int32, Out)
Table = structure(
    "Table",
    version=Version,
    previous=c.c_void_p,
    allocate=Allocate,
    export=Export,
    to_python=Import,
    view=c.c_void_p,
    stream=GetStream,
)

new_capsule = c.PYFUNCTYPE(c.py_object, c.c_void_p, c.c_char_p, c.c_void_p)(
    ("PyCapsule_New", c.pythonapi)
)
LEGACY_NAME, VERSIONED_NAME, TABLE_NAME = b"dltensor", b"dltensor_versioned", b"dlpack_exchange_api"

# By address: each managed tensor that a consumer has not yet ended, and whose it is.
loans = {}
tables = []


@Deleter
def end_loan(address):
    loans.pop(address)[1].ended += 1


class Source:
    """Floats 0, 1, 2 and so on, described in any way."""

    def __init__(
        self,
        shape=(4,),
        *,
        strides=None,
        device=(CPU, 0),
        dtype=(2, 32, 1),
        byte_offset=0,
        flags=0,
        version=(1, 3),
        has_data=True,
        has_deleter=True,
    ):
        self.memory = (c.c_float * 64)(*range(64))
        self.shape = (c.c_int64 * len(shape))(*shape)
        self.strides = strides and (c.c_int64 * len(strides))(*strides)
        data = c.addressof(self.memory) if has_data else None
        self.tensor = DLTensor(
            data, device, len(shape), *dtype, self.shape, self.strides, byte_offset
        )
        self.flags, self.version = flags, version
        self.deleter = end_loan if has_deleter else Deleter()
        self.lent = self.ended = 0

    def lend(self, versioned=True):
        if versioned:
            managed = Versioned(self.version, None, self.deleter, self.flags, self.tensor)
        else:
            managed = Legacy(self.tensor, None, self.deleter)
        self.lent += 1
        loans[c.addressof(managed)] = (managed, self)
        return c.addressof(managed)

    def capsule(self, versioned=True):
        return new_capsule(self.lend(versioned), VERSIONED_NAME if versioned else LEGACY_NAME, None)


class Producer(Source):
    def __dlpack__(self, *, max_version=None):
        return self.capsule(max_version is not None)


class LegacyProducer(Source):
    def __dlpack__(self, stream=None):
        return self.capsule(versioned=False)


def framework(
    *,
    attribute="__dlpack_c_exchange_api__",
    as_capsule=True,
    version=(1, 3),
    previous=None,
    stream=lambda kind, index: 0x1000 + index,
    accepts_results=True,
    base=Source,
):
    """A tensor class with an exchange table. `stream` gives a handle, or None to fail."""

    class Tensor(base):
        allocations = 0

    def allocate(prototype, out, context, set_error):
        shape = tuple(prototype[0].shape[: prototype[0].ndim])
        if any(extent > 64 for extent in shape):
            set_error(context, b"MemoryError", b"too large for this framework")
            return -1
        Tensor.allocations += 1
        out[0] = Source(shape, device=tuple(prototype[0].device)).lend()
        return 0

    def export(source, out):
        out[0] = source.lend()
        return 0

    def to_python(managed, out):
        if not accepts_results:
            return -1
        tensor = managed[0].tensor
        result = Tensor(tuple(tensor.shape[: tensor.ndim]), device=tuple(tensor.device))
        result.address = tensor.data
        managed[0].deleter(c.addressof(managed[0]))
        c.pythonapi.Py_IncRef(c.py_object(result))
        out[0] = id(result)
        return 0

    def get_stream(kind, index, out):
        out[0] = handle = stream(kind, index)
        return -1 if handle is None else 0

    older = previous and c.addressof(previous.table)
    Tensor.table = Table(
        version,
        older,
        Allocate(allocate),
        Export(export),
        Import(to_python),
        None,
        GetStream(get_stream),
    )
    tables.append(Tensor.table)
    address = c.addressof(Tensor.table)
    setattr(Tensor, attribute, new_capsule(address, TABLE_NAME, None) if as_capsule else address)
    return Tensor
