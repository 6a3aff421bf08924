// The thread's streams and allocator, and the host language's signal check.
#include <tvm/ffi/extra/c_env_api.h>

#include <atomic>

#include "runtime/core/backtrace.h"
#include "runtime/core/common.h"

namespace ferrule {
namespace {

struct DeviceStream {
  int32_t device_type;
  int32_t device_id;
  TVMFFIStreamHandle stream;
};

// A thread uses few devices, and a list puts no bound on their numbers.
thread_local std::vector<DeviceStream> streams;

thread_local DLPackManagedTensorAllocator thread_allocator = nullptr;
std::atomic<DLPackManagedTensorAllocator> process_allocator{nullptr};

std::atomic<int (*)()> check_signals{nullptr};
std::atomic<int (*)()> acquire_gil{nullptr};
std::atomic<void (*)(int)> release_gil{nullptr};

DeviceStream* FindStream(int32_t device_type, int32_t device_id) {
  for (DeviceStream& entry : streams) {
    if (entry.device_type == device_type && entry.device_id == device_id) return &entry;
  }
  return nullptr;
}

}  // namespace

extern "C" {

TVM_FFI_DLL int TVMFFIEnvSetStream(int32_t device_type, int32_t device_id,
                                   TVMFFIStreamHandle stream, TVMFFIStreamHandle* previous) {
  return Guard([&] {
    DeviceStream* entry = FindStream(device_type, device_id);
    if (entry == nullptr)
      entry = &streams.emplace_back(DeviceStream{device_type, device_id, nullptr});
    if (previous != nullptr) *previous = entry->stream;
    entry->stream = stream;
  });
}

TVM_FFI_DLL TVMFFIStreamHandle TVMFFIEnvGetStream(int32_t device_type, int32_t device_id) {
  const DeviceStream* entry = FindStream(device_type, device_id);
  return entry != nullptr ? entry->stream : nullptr;
}

TVM_FFI_DLL int TVMFFIEnvSetDLPackManagedTensorAllocator(DLPackManagedTensorAllocator allocator,
                                                         int for_process,
                                                         DLPackManagedTensorAllocator* previous) {
  const DLPackManagedTensorAllocator replaced = std::exchange(thread_allocator, allocator);
  if (previous != nullptr) *previous = replaced;
  if (for_process != 0) process_allocator = allocator;
  return 0;
}

TVM_FFI_DLL DLPackManagedTensorAllocator TVMFFIEnvGetDLPackManagedTensorAllocator() {
  return thread_allocator != nullptr ? thread_allocator : process_allocator.load();
}

TVM_FFI_DLL int TVMFFIEnvRegisterCAPI(const char* name, void* symbol) {
  const void* caller = __builtin_return_address(0);
  return Guard([&] {
    const std::string_view wanted = Required(name, "The name");
    if (wanted == "PyErr_CheckSignals") {
      check_signals = reinterpret_cast<int (*)()>(symbol);
      if (symbol != nullptr) MarkHostLanguage(caller, symbol);
    } else if (wanted == "PyGILState_Ensure") {
      acquire_gil = reinterpret_cast<int (*)()>(symbol);
    } else if (wanted == "PyGILState_Release") {
      release_gil = reinterpret_cast<void (*)(int)>(symbol);
    } else {
      Fail("ValueError", {"Unknown env API `", wanted, "`"});
    }
  });
}

TVM_FFI_DLL int TVMFFIEnvCheckSignals() {
  const auto check = check_signals.load();
  if (check == nullptr) return 0;
  const auto acquire = acquire_gil.load();
  const auto release = release_gil.load();
  if (acquire == nullptr || release == nullptr) return check() != 0 ? -1 : 0;
  const int state = acquire();
  const int status = check();
  release(state);
  return status != 0 ? -1 : 0;
}

}  // extern "C"
}  // namespace ferrule
