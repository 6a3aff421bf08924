// Object, and the two ways to hold one strongly.
#ifndef TVM_FFI_DETAILS_OBJECT_REF_H_
#define TVM_FFI_DETAILS_OBJECT_REF_H_

#include <tvm/ffi/details/ref_count.h>
#include <tvm/ffi/details/type_key.h>

#include <optional>

namespace tvm::ffi {

class Any;
class AnyView;
template <typename, typename = void>
struct TypeTraits;

namespace details {
struct ObjectUnsafe;
template <typename T>
T StrictOrThrow(const TVMFFIAny* source);
}  // namespace details

// Asks for a null reference, or a blank object, even of a type that does not allow one.
struct UnsafeInit {};

// The base of everything that is counted. Make instances with `make_object`.
class Object {
 public:
  Object() = default;
  // The header is an object's identity, so it is never copied.
  Object(const Object&) noexcept {}
  Object& operator=(const Object&) noexcept { return *this; }  // NOLINT(*-self-assignment)

  template <typename T>
  bool IsInstance() const {
    return details::IsSubtype<T>(header_.type_index);
  }
  int32_t type_index() const { return header_.type_index; }
  std::string GetTypeKey() const { return TypeIndexToTypeKey(header_.type_index); }
  uint64_t GetTypeKeyHash() const { return TVMFFIGetTypeInfo(header_.type_index)->type_key_hash; }
  static std::string TypeIndex2Key(int32_t index) { return TypeIndexToTypeKey(index); }
  uint64_t use_count() const { return details::StrongCount(&header_); }
  bool unique() const { return use_count() == 1; }

  // Subclasses shadow these.
  static constexpr const char* _type_key = StaticTypeKey::kTVMFFIObject;
  static constexpr bool _type_final = false;
  static constexpr bool _type_mutable = false;
  static constexpr uint32_t _type_child_slots = 0;
  static constexpr bool _type_child_slots_can_overflow = true;
  static constexpr TVMFFISEqHashKind _type_s_eq_hash_kind = kTVMFFISEqHashKindUnsupported;
  static constexpr int32_t _type_index = kTVMFFIObject;
  static constexpr int32_t _type_depth = 0;
  static constexpr int32_t RuntimeTypeIndex() { return kTVMFFIObject; }
  static constexpr int32_t _GetOrAllocRuntimeTypeIndex() { return kTVMFFIObject; }

 protected:
  TVMFFIObject header_{};
};

namespace details {

// An Object is its header, though a class with virtuals holds it at an offset.
inline TVMFFIObject* HeaderOf(const Object* object) {
  return reinterpret_cast<TVMFFIObject*>(const_cast<Object*>(object));
}
template <typename T>
T* ObjectAt(void* handle) {
  return static_cast<T*>(static_cast<Object*>(handle));
}

// One strong reference, or none. Not a template, so that it is compiled once.
class StrongHandle {
 public:
  StrongHandle() = default;
  StrongHandle(const StrongHandle& other) noexcept : handle_(other.handle_) {
    if (handle_ != nullptr) RetainStrong(handle_);
  }
  StrongHandle(StrongHandle&& other) noexcept : handle_(other.Take()) {}
  StrongHandle& operator=(const StrongHandle& other) noexcept {  // NOLINT(*-self-assignment)
    if (other.handle_ != nullptr) RetainStrong(other.handle_);
    Adopt(other.handle_);
    return *this;
  }
  StrongHandle& operator=(StrongHandle&& other) noexcept {
    Adopt(other.Take());
    return *this;
  }
  ~StrongHandle() {
    if (handle_ != nullptr) ReleaseStrong(handle_);
  }

  explicit operator bool() const { return handle_ != nullptr; }
  int use_count() const { return handle_ != nullptr ? static_cast<int>(StrongCount(handle_)) : 0; }
  bool unique() const { return use_count() == 1; }
  void reset() { Adopt(nullptr); }

 protected:
  friend struct ObjectUnsafe;
  TVMFFIObject* Take() noexcept {
    TVMFFIObject* handle = handle_;
    handle_ = nullptr;
    return handle;
  }
  void Adopt(TVMFFIObject* handle) noexcept {
    TVMFFIObject* old = handle_;
    handle_ = handle;
    if (old != nullptr) ReleaseStrong(old);
  }
  TVMFFIObject* handle_ = nullptr;
};

}  // namespace details

template <typename T>
class ObjectPtr : public details::StrongHandle {
 public:
  ObjectPtr() = default;
  ObjectPtr(std::nullptr_t) {}
  template <typename U, details::When<std::is_base_of_v<T, U>> = 0>
  ObjectPtr(const ObjectPtr<U>& other) : StrongHandle(other) {}
  template <typename U, details::When<std::is_base_of_v<T, U>> = 0>
  ObjectPtr(ObjectPtr<U>&& other) : StrongHandle(std::move(other)) {}

  T* get() const { return details::ObjectAt<T>(handle_); }
  T* operator->() const { return get(); }
  T& operator*() const { return *get(); }
  void swap(ObjectPtr& other) noexcept { std::swap(handle_, other.handle_); }
  bool operator==(const ObjectPtr& other) const { return handle_ == other.handle_; }
  bool operator!=(const ObjectPtr& other) const { return handle_ != other.handle_; }
  bool operator==(std::nullptr_t) const { return handle_ == nullptr; }
  bool operator!=(std::nullptr_t) const { return handle_ != nullptr; }
};

// An ObjectPtr that is never null, unless it has been moved from. `make_arc` makes one.
template <typename T>
class Arc : public ObjectPtr<T> {
 public:
  Arc(UnsafeInit, ObjectPtr<T> not_null) : ObjectPtr<T>(std::move(not_null)) {}
  explicit Arc(UnsafeInit) {}
  template <typename U, details::When<std::is_base_of_v<T, U>> = 0>
  Arc(Arc<U> other) : ObjectPtr<T>(std::move(other)) {}
  void reset() = delete;
};

// The base of the reference classes. It compares by identity.
class ObjectRef {
 public:
  using ContainerType = Object;
  static constexpr bool _type_is_nullable = true;
  // False where the object's type alone does not prove the reference's, as for Array<int>.
  static constexpr bool _type_container_is_exact = true;

  ObjectRef() = default;
  explicit ObjectRef(ObjectPtr<Object> data) : data_(std::move(data)) {}
  explicit ObjectRef(UnsafeInit) {}

  bool defined() const { return data_ != nullptr; }
  const Object* get() const { return data_.get(); }
  const Object* operator->() const { return get(); }
  bool same_as(const ObjectRef& other) const { return data_ == other.data_; }
  bool operator==(const ObjectRef& other) const { return data_ == other.data_; }
  bool operator!=(const ObjectRef& other) const { return data_ != other.data_; }
  bool operator<(const ObjectRef& other) const { return get() < other.get(); }
  int use_count() const { return data_.use_count(); }
  bool unique() const { return data_.unique(); }
  int32_t type_index() const { return defined() ? get()->type_index() : kTVMFFINone; }
  std::string GetTypeKey() const { return TypeIndexToTypeKey(type_index()); }

  template <typename T, details::When<std::is_base_of_v<Object, T>> = 0>
  const T* as() const {
    return defined() && get()->IsInstance<T>() ? static_cast<const T*>(get()) : nullptr;
  }
  template <typename Ref, details::When<std::is_base_of_v<ObjectRef, Ref>> = 0>
  std::optional<Ref> as() const {
    const TVMFFIAny view = details::TaggedObject(details::HeaderOf(get()));
    if (!TypeTraits<Ref>::CheckAnyStrict(&view)) return std::nullopt;
    return TypeTraits<Ref>::CopyFromAnyViewAfterCheck(&view);
  }
  template <typename Ref>
  Ref as_or_throw() const {
    const TVMFFIAny view = details::TaggedObject(details::HeaderOf(get()));
    return details::StrictOrThrow<Ref>(&view);
  }

 protected:
  friend struct details::ObjectUnsafe;
  Object* get_mutable() const { return data_.get(); }
  ObjectPtr<Object> data_;
};

namespace details {

// Moves between handles and references with no check of type.
struct ObjectUnsafe {
  static TVMFFIObject* GetHeader(const Object* object) { return HeaderOf(object); }
  static TVMFFIObject* TVMFFIObjectPtrFromObjectRef(const ObjectRef& ref) {
    return ref.data_.handle_;
  }
  static TVMFFIObject* TVMFFIObjectPtrFromObjectPtr(const StrongHandle& ptr) { return ptr.handle_; }
  static TVMFFIObject* MoveObjectRefToTVMFFIObjectPtr(ObjectRef&& ref) { return ref.data_.Take(); }
  static TVMFFIObject* MoveObjectPtrToTVMFFIObjectPtr(StrongHandle&& ptr) { return ptr.Take(); }

  template <typename T>
  static ObjectPtr<T> ObjectPtrFromOwned(TVMFFIObject* handle) {
    ObjectPtr<T> ptr;
    ptr.handle_ = handle;
    return ptr;
  }
  template <typename T>
  static ObjectPtr<T> ObjectPtrFromOwned(Object* object) {
    return ObjectPtrFromOwned<T>(HeaderOf(object));
  }
  template <typename T>
  static ObjectPtr<T> ObjectPtrFromUnowned(TVMFFIObject* handle) {
    if (handle != nullptr) RetainStrong(handle);
    return ObjectPtrFromOwned<T>(handle);
  }
  template <typename T>
  static ObjectPtr<T> ObjectPtrFromUnowned(Object* object) {
    return ObjectPtrFromUnowned<T>(HeaderOf(object));
  }
  template <typename T>
  static ObjectPtr<T> ObjectPtrFromObjectRef(ObjectRef ref) {
    return ObjectPtrFromOwned<T>(ref.data_.Take());
  }
  template <typename Ref>
  static Ref ObjectRefFromObjectPtr(ObjectPtr<Object> ptr) {
    return RefFromOwned<Ref>(ptr.Take());
  }

  template <typename Ref>
  static Ref RefFromOwned(void* handle) {
    Ref ref(UnsafeInit{});
    static_cast<ObjectRef&>(ref).data_.handle_ = static_cast<TVMFFIObject*>(handle);
    return ref;
  }
  template <typename Ref>
  static Ref RefFromBorrowed(void* handle) {
    if (handle != nullptr) IncRefObjectHandle(handle);
    return RefFromOwned<Ref>(handle);
  }

  static void IncRefObjectHandle(TVMFFIObjectHandle handle) {
    RetainStrong(static_cast<TVMFFIObject*>(handle));
  }
  static void DecRefObjectHandle(TVMFFIObjectHandle handle) {
    if (handle != nullptr) ReleaseStrong(static_cast<TVMFFIObject*>(handle));
  }
};

inline TVMFFIObject* HandleOf(const ObjectRef& ref) { return HeaderOf(ref.get()); }

}  // namespace details
}  // namespace tvm::ffi

#define TVM_FFI_DEFINE_OBJECT_REF_COMMON(Ref, Parent, Obj)                                        \
  explicit Ref(::tvm::ffi::UnsafeInit tag) : Parent(tag) {}                                       \
  TVM_FFI_DEFINE_DEFAULT_COPY_MOVE_AND_ASSIGN(Ref)                                                \
  ::std::conditional_t<Obj::_type_mutable, Obj*, const Obj*> get() const {                        \
    return static_cast<Obj*>(this->data_.get());                                                  \
  }                                                                                               \
  ::std::conditional_t<Obj::_type_mutable, Obj*, const Obj*> operator->() const { return get(); } \
  using ContainerType = Obj

// The members of a class `Ref` that refers to an `Obj`.
#define TVM_FFI_DEFINE_OBJECT_REF_METHODS_NOTNULLABLE(Ref, Parent, Obj) \
  [[maybe_unused]] static constexpr bool _type_is_nullable = false;     \
  TVM_FFI_DEFINE_OBJECT_REF_COMMON(Ref, Parent, Obj)

#define TVM_FFI_DEFINE_OBJECT_REF_METHODS_NULLABLE(Ref, Parent, Obj)                   \
  Ref() : Parent(::tvm::ffi::UnsafeInit{}) {}                                          \
  explicit Ref(::tvm::ffi::ObjectPtr<Obj> object) : Parent(::tvm::ffi::UnsafeInit{}) { \
    this->data_ = ::std::move(object);                                                 \
  }                                                                                    \
  [[maybe_unused]] static constexpr bool _type_is_nullable = true;                     \
  TVM_FFI_DEFINE_OBJECT_REF_COMMON(Ref, Parent, Obj)

#endif  // TVM_FFI_DETAILS_OBJECT_REF_H_
