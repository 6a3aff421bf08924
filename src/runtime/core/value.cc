// The C functions on plain objects and values.
#include <new>

#include "runtime/core/common.h"

namespace ferrule {
namespace {

// The contents and a NUL follow the object.
struct TextObj : Object, TVMFFIByteArray {};

struct OpaqueObj : Object, TVMFFIOpaqueObjectCell {
  OpaqueObj(void* pointer, void (*release)(void*))
      : TVMFFIOpaqueObjectCell{pointer}, release(release) {}
  ~OpaqueObj() {
    if (release != nullptr) release(handle);
  }
  void (*release)(void*);
  TVM_FFI_DECLARE_BUILTIN_OBJECT(kTVMFFIOpaquePyObject);
};

TVMFFIAny NewText(int32_t small_tag, std::string_view text) {
  if (text.size() <= kMaxInlineBytes) return CopyText(small_tag, text.data(), text.size());
  return NewHeapText(small_tag == kTVMFFISmallStr ? kTVMFFIStr : kTVMFFIBytes, text);
}

// Leaves room for the header that the body's deleter reads, and keeps malloc's alignment.
constexpr size_t kAllocationPrefix = 16;

void* DefaultAllocate(size_t size, size_t /*alignment*/, int32_t /*type_index*/,
                      void* /*context*/) {
  // Clients do not test the result, so failure has to be an exception.
  char* body = static_cast<char*>(::operator new(kAllocationPrefix + size)) + kAllocationPrefix;
  reinterpret_cast<TVMFFIObjectAllocHeader*>(body)[-1].delete_space = [](void* space) {
    ::operator delete(static_cast<char*>(space) - kAllocationPrefix);
  };
  return body;
}

TVMFFICustomAllocator default_allocator{DefaultAllocate, nullptr};
TVMFFICustomAllocator* custom_allocator = &default_allocator;

}  // namespace

TVMFFIAny NewHeapText(int32_t tag, std::string_view text) {
  auto* object = NewObject<TextObj>(ArrayBytes(text.size(), 1) + 1);
  auto* contents = reinterpret_cast<char*>(object + 1);
  contents[text.copy(contents, text.size())] = '\0';
  object->data = contents;
  object->size = text.size();
  HeaderOf(object)->type_index = tag;
  return TaggedObject(HeaderOf(object));
}

const ObjectRef& Missing() {
  static const auto* const missing = new ObjectRef(make_object<Object>());
  return *missing;
}

const ObjectRef& KeywordMarker() {
  static const auto* const marker = new ObjectRef(make_object<Object>());
  return *marker;
}

TVM_FFI_STATIC_INIT_BLOCK() {
  // Each crossing wraps a host object anew, so it is the wrapped one whose identity counts.
  const auto host = [](const OpaqueObj* object) {
    return reinterpret_cast<intptr_t>(object->handle);
  };
  const auto same = [](const OpaqueObj* a, const OpaqueObj* b) { return a->handle == b->handle; };
  const std::pair<const char*, Function> hooks[] = {
      {"__any_hash__", Function::FromTyped(host)},
      {"__any_equal__", Function::FromTyped(same)},
      {"__ffi_hash__",
       Function::FromTyped([host](const OpaqueObj* a, AnyView) { return host(a); })},
      {"__ffi_eq__", Function::FromTyped([same](const OpaqueObj* a, const OpaqueObj* b, AnyView) {
         return same(a, b);
       })}};
  for (const auto& [name, hook] : hooks) {
    const TVMFFIByteArray column = ToByteArray(name);
    const TVMFFIAny function = TaggedObject(HandleOf(hook));
    CheckStatus(TVMFFITypeRegisterAttr(kTVMFFIOpaquePyObject, &column, &function));
  }
  DefineGlobal("ffi.String", [](String text) { return text; });
  DefineGlobal("ffi.Bytes", [](Bytes bytes) { return bytes; });
  DefineGlobal("ffi.GetInvalidObject", [] { return Missing(); });
  DefineGlobal("ffi.GetKwargsObject", [] { return KeywordMarker(); });
}

extern "C" {

TVM_FFI_DLL void TVMFFIGetVersion(TVMFFIVersion* out) {
  *out = {TVM_FFI_VERSION_MAJOR, TVM_FFI_VERSION_MINOR, TVM_FFI_VERSION_PATCH};
}

TVM_FFI_DLL int TVMFFIObjectIncRef(TVMFFIObjectHandle object) {
  return Guard([&] { ObjectUnsafe::IncRefObjectHandle(Required(object, "The object")); });
}

TVM_FFI_DLL int TVMFFIObjectDecRef(TVMFFIObjectHandle object) {
  ObjectUnsafe::DecRefObjectHandle(object);
  return 0;
}

TVM_FFI_DLL int TVMFFIObjectCreateOpaque(void* handle, int32_t type_index, void (*deleter)(void*),
                                         TVMFFIObjectHandle* out) {
  return Guard([&] {
    if (type_index != kTVMFFIOpaquePyObject) {
      Fail("RuntimeError", {"An opaque object cannot have the type index ", Decimal(type_index)});
    }
    *out = HeaderOf(NewObject<OpaqueObj>(0, handle, deleter));
  });
}

TVM_FFI_DLL TVMFFICustomAllocator* TVMFFIGetCustomAllocator() { return custom_allocator; }

TVM_FFI_DLL int TVMFFISetCustomAllocator(TVMFFICustomAllocator* allocator) {
  custom_allocator = allocator != nullptr ? allocator : &default_allocator;
  return 0;
}

TVM_FFI_DLL int TVMFFIAnyViewToOwnedAny(const TVMFFIAny* view, TVMFFIAny* out) {
  return Guard([&] {
    if (view->type_index == kTVMFFIRawStr || view->type_index == kTVMFFIByteArrayPtr) {
      Required(view->v_ptr, "The borrowed text");
      *out = NewText(view->type_index == kTVMFFIRawStr ? kTVMFFISmallStr : kTVMFFISmallBytes,
                     TextOf(*view));
    } else if (view->type_index == kTVMFFIObjectRValueRef) {
      TVMFFIObject* object = std::exchange(*static_cast<TVMFFIObject**>(view->v_ptr), nullptr);
      if (object == nullptr) Fail("InternalError", {"The object has already been moved from"});
      *out = TaggedObject(object);
    } else {
      RetainValue(*out = *view);
    }
  });
}

TVM_FFI_DLL int TVMFFIStringFromByteArray(const TVMFFIByteArray* text, TVMFFIAny* out) {
  return Guard([&] { *out = NewText(kTVMFFISmallStr, ToStringView(*text)); });
}

TVM_FFI_DLL int TVMFFIBytesFromByteArray(const TVMFFIByteArray* bytes, TVMFFIAny* out) {
  return Guard([&] { *out = NewText(kTVMFFISmallBytes, ToStringView(*bytes)); });
}

TVM_FFI_DLL int TVMFFIHandleInitOnce(void** slot, int (*init)(void** result)) {
  if (__atomic_load_n(slot, __ATOMIC_ACQUIRE) != nullptr) return 0;
  // Recursive, because one handle's initialiser may need another handle.
  static std::recursive_mutex mutex;
  const std::lock_guard<std::recursive_mutex> held(mutex);
  if (__atomic_load_n(slot, __ATOMIC_ACQUIRE) != nullptr) return 0;
  void* handle = nullptr;
  if (const int status = init(&handle); status != 0) return status;
  if (handle == nullptr) {
    TVMFFIErrorSetRaisedFromCStr("RuntimeError", "The initialiser of a handle gave NULL");
    return -1;
  }
  __atomic_store_n(slot, handle, __ATOMIC_RELEASE);
  return 0;
}

TVM_FFI_DLL int TVMFFIHandleDeinitOnce(void** slot, int (*deinit)(void* handle)) {
  void* handle = __atomic_exchange_n(slot, nullptr, __ATOMIC_ACQ_REL);
  return handle != nullptr ? deinit(handle) : 0;
}

}  // extern "C"
}  // namespace ferrule
