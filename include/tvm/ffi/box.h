// Box<T> carries any C++ type across the ABI, with no macro and no registration.
//
// tvm_ffi.h leaves this header out, because it needs RTTI and the dynamic loader.
#ifndef TVM_FFI_BOX_H_
#define TVM_FFI_BOX_H_

#include <cxxabi.h>
#include <dlfcn.h>
#include <tvm/ffi/function.h>

#include <atomic>
#include <typeinfo>

namespace tvm::ffi {
namespace details {

// One library's account of a C++ type. Other libraries read it, so its layout is ABI.
struct BoxedType {
  const char* mangled;  // Every compiler of a platform gives the same.
  const char* name;
  uint64_t size;
  uint64_t alignment;
  bool is_private;  // Elsewhere, the same name means another type.
};

// ABI too. Every box is this one object type, so a runtime need not know about boxes.
class BoxObj : public Object {
 public:
  const BoxedType* type;
  void* value;
  TVM_FFI_DECLARE_OBJECT_INFO_FINAL("ferrule.Box", BoxObj, Object);
};

TVM_FFI_COLD TVM_FFI_HIDDEN inline BoxedType DescribeType(const char* mangled, size_t size,
                                                          size_t alignment) {
  const char* name = abi::__cxa_demangle(mangled, nullptr, nullptr, nullptr);
  BoxedType type{mangled, name != nullptr ? name : mangled, size, alignment, mangled[0] == 'Z'};
  // Anonymous namespaces and local classes; then lambdas and unnamed classes, in each spelling.
  for (const char* mark : {"_GLOBAL__N", ")::", "{", "$_", "._"}) {
    type.is_private |= std::strstr(type.name, mark) != nullptr;
  }
  return type;
}

// Hidden, so that two libraries that disagree about T each keep their own account.
template <typename T>
TVM_FFI_HIDDEN const BoxedType& BoxedTypeOf() {
  // The name of a pointer is `P` and its target's, with the `const` that typeid(T) would drop.
  static const BoxedType type = DescribeType(typeid(T*).name() + 1, sizeof(T), alignof(T));
  return type;
}

inline const BoxedType* BoxedTypeIn(const TVMFFIAny* value) {
  return IsSubtype<BoxObj>(value->type_index) ? ObjectAt<BoxObj>(value->v_obj)->type : nullptr;
}

inline bool IsBoxOf(const TVMFFIAny* value, const BoxedType& wanted) {
  const BoxedType* held = BoxedTypeIn(value);
  return held == &wanted ||
         (held != nullptr && !held->is_private && held->size == wanted.size &&
          held->alignment == wanted.alignment && std::strcmp(held->mangled, wanted.mangled) == 0);
}

inline std::string BoxName(const BoxedType& type) { return GenericName("Box", {type.name}); }

TVM_FFI_COLD TVM_FFI_HIDDEN inline std::string DescribeWrongBox(const TVMFFIAny* value,
                                                                const BoxedType& wanted) {
  const BoxedType* held = BoxedTypeIn(value);
  if (held == nullptr) return TypeIndexToTypeKey(value->type_index);
  if (std::strcmp(held->name, wanted.name) != 0) return BoxName(*held);
  if (held->is_private) return Concat({BoxName(*held), " of another source file"});
  return Concat({BoxName(*held), " of size ", Decimal(held->size), " and alignment ",
                 Decimal(held->alignment), ", not ", Decimal(wanted.size), " and ",
                 Decimal(wanted.alignment)});
}

// Ferrule's runtime does this as it starts. On Apache's, the first library to make a box does.
TVM_FFI_COLD TVM_FFI_HIDDEN inline void DefineBoxRepr() {
  constexpr std::string_view kAttribute = "__ffi_repr__";
  if (FindTypeAttr(FindColumn(kAttribute), BoxObj::RuntimeTypeIndex()) != nullptr) return;
  const Any repr =
      Function::FromTyped([](const BoxObj* box, AnyView /*repr*/) { return BoxName(*box->type); });
  const TVMFFIByteArray name = ToByteArray(kAttribute);
  // Another thread may have been quicker.
  if (TVMFFITypeRegisterAttr(BoxObj::RuntimeTypeIndex(), &name, &RawOf(repr)) != 0) {
    MoveFromSafeCallRaised();
  }
}

// A box's destructor and type live in the library that made it. That library stays for good: the
// last box could not close it from inside its code.
TVM_FFI_HIDDEN inline void PrepareLibraryForBoxes() {
  static std::atomic<bool> prepared{false};  // No guard: it would be held around the loader's lock.
  if (prepared.load(std::memory_order_acquire)) return;
  Dl_info library;
  if (dladdr(&prepared, &library) != 0 &&
      dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE) == nullptr) {
    dlerror();  // This is the program itself, which cannot be closed.
  }
  DefineBoxRepr();
  prepared.store(true, std::memory_order_release);
}

template <typename T>
class TVM_FFI_HIDDEN BoxStorage : public BoxObj {
 public:
  template <typename... Args>
  explicit BoxStorage(Args&&... args) : contents_(Construct(std::forward<Args>(args)...)) {
    type = &BoxedTypeOf<T>();
    value = const_cast<std::remove_const_t<T>*>(std::addressof(contents_));
  }

 private:
  template <typename... Args>
  static std::remove_const_t<T> Construct(Args&&... args) {
    if constexpr (std::is_constructible_v<T, Args...>) {
      return T(std::forward<Args>(args)...);
    } else {
      return T{std::forward<Args>(args)...};
    }
  }
  T contents_;
};

}  // namespace details

// A shared reference to one T, which is never copied or moved.
template <typename T>
class Box : public ObjectRef {
 public:
  using ContainerType = details::BoxObj;
  static constexpr bool _type_is_nullable = false;
  static constexpr bool _type_container_is_exact = false;

  explicit Box(UnsafeInit tag) : ObjectRef(tag) {}
  // Passes `args` to a constructor of T or, for an aggregate, to its members.
  template <typename... Args>
  TVM_FFI_HIDDEN static Box Make(Args&&... args) {
    details::PrepareLibraryForBoxes();
    return details::ObjectUnsafe::RefFromOwned<Box>(details::HeaderOf(
        details::NewObject<details::BoxStorage<T>>(0, std::forward<Args>(args)...)));
  }

  T* operator->() const {
    if (TVM_FFI_PREDICT_FALSE(!defined())) details::FailNull("Box");
    return static_cast<T*>(static_cast<const details::BoxObj*>(get())->value);
  }
  T& operator*() const { return *operator->(); }
};

template <typename T>
inline constexpr bool use_default_type_traits_v<Box<T>> = false;

template <typename T>
struct TypeTraits<Box<T>> : ObjectRefTypeTraitsBase<Box<T>> {
  static bool CheckAnyStrict(const TVMFFIAny* source) {
    return details::IsBoxOf(source, details::BoxedTypeOf<T>());
  }
  static std::optional<Box<T>> TryCastFromAnyView(const TVMFFIAny* source) {
    if (!CheckAnyStrict(source)) return std::nullopt;
    return TypeTraits::CopyFromAnyViewAfterCheck(source);
  }
  static std::string GetMismatchTypeInfo(const TVMFFIAny* source) {
    return details::DescribeWrongBox(source, details::BoxedTypeOf<T>());
  }
  static std::string TypeStr() { return details::BoxName(details::BoxedTypeOf<T>()); }
};

}  // namespace tvm::ffi
#endif  // TVM_FFI_BOX_H_
