#include "python/call.h"

#include <tvm/ffi/extra/c_env_api.h>

#include "python/from_any.h"
#include "python/small_buffer.h"
#include "python/thread.h"
#include "python/to_any.h"
#include "python/types/error.h"

namespace ferrule {
namespace {

TVM_FFI_INLINE void Pack(PyObject* const* args, size_t count, Frame* frame, TVMFFIAny* out) {
  for (size_t i = 0; i < count; ++i) {
    if (ReadScalar(args[i], out + i)) continue;
    frame->argument = static_cast<int>(i);
    out[i] = BorrowNonScalar(args[i], frame);
  }
}

TVM_FFI_INLINE int Invoke(const FunctionObj* function, const TVMFFIAny* args, size_t count,
                          TVMFFIAny* result, bool release_gil) {
  PyThreadState* state = release_gil ? PyEval_SaveThread() : nullptr;
  int status = -1;
  try {
    status = function->safe_call(HeaderOf(function), args, static_cast<int32_t>(count), result);
  } catch (...) {  // Apache's headers let anything but a std::exception through.
    RetireIfThreadIsEnding();
    RaiseForeignException();
  }
  if (state != nullptr) RetakeGil(state);
  return status;
}

// Sets the stream and the allocator that the arguments chose, and restores them.
class Environment {
 public:
  explicit Environment(const Frame& frame)
      : device_(frame.stream_device),
        allocator_(frame.framework != nullptr ? frame.framework->managed_tensor_allocator
                                              : nullptr) {
    if (frame.has_stream()) {
      CheckStatus(
          TVMFFIEnvSetStream(device_.device_type, device_.device_id, frame.stream, &outer_stream_));
    }
    if (allocator_ != nullptr)
      TVMFFIEnvSetDLPackManagedTensorAllocator(allocator_, 0, &outer_allocator_);
  }
  Environment(const Environment&) = delete;
  Environment& operator=(const Environment&) = delete;
  ~Environment() {
    if (allocator_ != nullptr)
      TVMFFIEnvSetDLPackManagedTensorAllocator(outer_allocator_, 0, nullptr);
    if (device_.device_type != kDLCPU) {
      TVMFFIEnvSetStream(device_.device_type, device_.device_id, outer_stream_, nullptr);
    }
  }

 private:
  DLDevice device_;
  DLPackManagedTensorAllocator allocator_;
  DLPackManagedTensorAllocator outer_allocator_ = nullptr;
  void* outer_stream_ = nullptr;
};

// A view that comes back must end when the view that went in does.
TVM_FFI_COLD PyObject* ReturnView(const TVMFFIAny& view, PyObject* const* args,
                                  const TVMFFIAny* packed, size_t count) {
  for (size_t i = 0; i < count; ++i) {
    if (SameBits(packed[i], view)) return NewRef(args[i]);
    const bool is_tensor = IsTensorIndex(packed[i].type_index);
    if (is_tensor && TVMFFITensorGetDLTensorPtr(packed[i].v_obj) == view.v_ptr) {
      return Wrap(AnyView::CopyFromTVMFFIAny(packed[i])).release();
    }
  }
  // Any other view on the stack was lent to some call, and kept past it.
  if (IsOnStack(view.v_ptr))
    Raise(PyExc_ValueError, "the result is a view whose call has returned");
  return NewView(view.v_ptr);
}

TVM_FFI_COLD void Failed(int status, const TVMFFIAny& result) {
  const auto error = ObjectUnsafe::RefFromOwned<Error>(TakeRaised(status));
  {
    const ErrorStash stash;
    ReleaseValue(result);
  }
  SetPythonError(error);
}

// Appends the marker, then a name and a value for each keyword that is not MISSING.
size_t PackKeywords(PyObject* names, PyObject* const* values, Frame* frame, TVMFFIAny* out) {
  static const TVMFFIAny marker = Disown(Function::GetGlobalRequired("ffi.GetKwargsObject")());
  static const TVMFFIAny missing = Disown(Function::GetGlobalRequired("ffi.GetInvalidObject")());
  size_t count = 0;
  out[count++] = marker;
  frame->argument = -1;
  for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(names); ++i) {
    Borrow(PyTuple_GET_ITEM(names, i), frame, out + count);
    Borrow(values[i], frame, out + count + 1);
    if (!SameBits(out[count + 1], missing)) count += 2;
  }
  return count == 1 ? 0 : count;
}

}  // namespace

PyObject* Call(const FunctionObj* function, PyObject* const* args, size_t count, bool release_gil) {
  try {
    Frame frame;
    SmallBuffer<TVMFFIAny> packed(count);
    Pack(args, count, &frame, packed.data());

    TVMFFIAny result{};
    int status;
    if (frame.framework == nullptr && !frame.has_stream()) {
      status = Invoke(function, packed.data(), count, &result, release_gil);
    } else {
      const Environment environment(frame);
      status = Invoke(function, packed.data(), count, &result, release_gil);
    }
    if (TVM_FFI_PREDICT_FALSE(status != 0)) {
      Failed(status, result);
      return nullptr;
    }
    PyObject* value = TVM_FFI_PREDICT_FALSE(result.type_index == kTVMFFIDLTensorPtr)
                          ? ReturnView(result, args, packed.data(), count)
                          : OwnedToPython(result, frame.framework);
    frame.End();
    return value;
  } catch (...) {
    TranslateException();
    return nullptr;
  }
}

Any Construct(const FunctionObj* function, PyObject* const* args, size_t count,
              PyObject* keywords) {
  Frame frame;
  SmallBuffer<TVMFFIAny> packed(count +
                                (keywords != nullptr ? 1 + 2 * PyTuple_GET_SIZE(keywords) : 0));
  Pack(args, count, &frame, packed.data());
  if (keywords != nullptr)
    count += PackKeywords(keywords, args + count, &frame, packed.data() + count);
  TVMFFIAny result{};
  if (const int status = Invoke(function, packed.data(), count, &result, false); status != 0) {
    Failed(status, result);
    throw PythonError();
  }
  frame.End();
  return Own(result);
}

}  // namespace ferrule
