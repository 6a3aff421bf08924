// RValueRef<Ref>: an argument that the callee may take, and so edit in place if it is the last.
#ifndef TVM_FFI_RVALUE_REF_H_
#define TVM_FFI_RVALUE_REF_H_

#include <tvm/ffi/any.h>

namespace tvm::ffi {

template <typename Ref, typename = std::enable_if_t<std::is_base_of_v<ObjectRef, Ref>>>
class RValueRef {
 public:
  explicit RValueRef(Ref&& ref) : ref_(std::move(ref)) {}
  Ref operator*() && { return std::move(ref_); }

 private:
  friend struct TypeTraits<RValueRef>;
  mutable Ref ref_;  // One handle, which a callee empties through a view.
};

template <typename Ref>
struct TypeTraits<RValueRef<Ref>> : details::DirectTraits<RValueRef<Ref>> {
  static constexpr bool storage_enabled = false;

  static void CopyToAnyView(const RValueRef<Ref>& source, TVMFFIAny* out) {
    ObjectRef* slot = &source.ref_;
    *out = slot->defined() ? details::TaggedPtr(kTVMFFIObjectRValueRef, slot) : TVMFFIAny{};
  }
  static void MoveToAny(RValueRef<Ref> source, TVMFFIAny* out) {
    TypeTraits<Ref>::MoveToAny(*std::move(source), out);
  }
  static bool Accepts(const TVMFFIAny* source) {
    const TVMFFIAny object = Peek(source);
    return details::CanCast<Ref>(&object);
  }
  static RValueRef<Ref> Convert(const TVMFFIAny* source) {
    if (!IsOffered(source)) return RValueRef<Ref>(details::CastValue<Ref>(source));
    Any taken = details::Own(Peek(source));
    *static_cast<TVMFFIObject**>(source->v_ptr) = nullptr;
    return RValueRef<Ref>(std::move(taken).cast<Ref>());
  }
  static std::string GetMismatchTypeInfo(const TVMFFIAny* source) {
    const TVMFFIAny object = Peek(source);
    std::string got = details::DescribeMismatch<Ref>(&object);
    return IsOffered(source) ? details::GenericName("RValueRef", {got}) : got;
  }
  static std::string TypeStr() {
    return details::GenericName("RValueRef", {TypeTraits<Ref>::TypeStr()});
  }
  static std::string TypeSchema() {
    return details::MakeSchema(StaticTypeKey::kTVMFFIObjectRValueRef,
                               {TypeTraits<Ref>::TypeSchema()});
  }

 private:
  static bool IsOffered(const TVMFFIAny* source) {
    return source->type_index == kTVMFFIObjectRValueRef;
  }
  static TVMFFIAny Peek(const TVMFFIAny* source) {
    if (!IsOffered(source)) return *source;
    return details::TaggedObject(*static_cast<TVMFFIObject**>(source->v_ptr));
  }
};

}  // namespace tvm::ffi
#endif  // TVM_FFI_RVALUE_REF_H_
