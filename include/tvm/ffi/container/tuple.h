// Tuple<T...>: an Array whose length and element types are fixed. It is copied on write.
#ifndef TVM_FFI_CONTAINER_TUPLE_H_
#define TVM_FFI_CONTAINER_TUPLE_H_

#include <tvm/ffi/container/array.h>

#include <tuple>

namespace tvm::ffi {

template <typename... T>
class Tuple;

namespace details {

// Whether two lists of types have one length, and Relation holds for each pair.
template <template <typename, typename> class Relation, typename... To, typename... From>
constexpr bool HoldsPairwise(Tuple<To...>*, Tuple<From...>*) {
  if constexpr (sizeof...(To) == sizeof...(From)) {
    return (Relation<To, From>::value && ...);
  } else {
    return false;
  }
}
template <template <typename, typename> class Relation, typename To, typename From>
constexpr bool kPairwise =
    HoldsPairwise<Relation>(static_cast<To*>(nullptr), static_cast<From*>(nullptr));

template <typename To, typename From>
struct Subsumes : std::bool_constant<type_subsumes_v<To, From>> {};
template <typename To, typename From>
struct BuildsFrom : std::is_constructible<To, From> {};

// The Array that `value` holds, if it has this length.
inline const SequenceObj* ArrayOfLength(const TVMFFIAny* value, size_t length) {
  const SequenceObj* array = value->type_index == kTVMFFIArray ? SequenceIn(value) : nullptr;
  return array != nullptr && array->size() == length ? array : nullptr;
}

TVM_FFI_COLD TVM_FFI_HIDDEN inline std::string DescribeLength(const TVMFFIAny* source) {
  if (source->type_index != kTVMFFIArray) return TypeIndexToTypeKey(source->type_index);
  return Concat({"Array[size=", Decimal(SequenceIn(source)->size()), "]"});
}

struct MemberCheck {
  bool (*accepts)(const TVMFFIAny*);
  std::string (*describe)(const TVMFFIAny*);
};

TVM_FFI_COLD TVM_FFI_HIDDEN inline std::string DescribeBadMember(const TVMFFIAny* source,
                                                                 const MemberCheck* members,
                                                                 size_t length) {
  const SequenceObj* array = ArrayOfLength(source, length);
  for (size_t i = 0; array != nullptr && i < length; ++i) {
    if (members[i].accepts(array->items() + i)) continue;
    return Concat({"Array[index ", Decimal(i), ": ", members[i].describe(array->items() + i), "]"});
  }
  return DescribeLength(source);
}

// Says why `source` is not an Array with one element of each type.
template <typename... T>
std::string DescribeBadTuple(const TVMFFIAny* source) {
  const MemberCheck members[sizeof...(T) + 1] = {{CanCast<T>, DescribeMismatch<T>}...};
  return DescribeBadMember(source, members, sizeof...(T));
}

}  // namespace details

template <typename... T>
class Tuple : public ObjectRef {
  template <size_t kIndex>
  using Member = std::tuple_element_t<kIndex, std::tuple<T...>>;
  // One argument that is already such a tuple is copied, not wrapped.
  template <typename... U>
  static constexpr bool kIsTupleArgument =
      sizeof...(U) == 1 && ((type_subsumes_v<Tuple, details::Plain<U>> ||
                             std::is_same_v<details::Plain<U>, UnsafeInit>) &&
                            ...);

 public:
  using ContainerType = ArrayObj;
  static constexpr bool _type_is_nullable = false;
  static constexpr bool _type_container_is_exact = false;

  Tuple() { Fill(T()...); }
  explicit Tuple(UnsafeInit) {}
  template <typename... U, details::When<sizeof...(U) != 0 && !kIsTupleArgument<U...>> = 0,
            details::When<details::kPairwise<details::BuildsFrom, Tuple, Tuple<U...>>> = 0>
  explicit Tuple(U&&... values) {
    Fill(static_cast<T>(std::forward<U>(values))...);
  }
  template <typename... U,
            details::When<details::kPairwise<details::Subsumes, Tuple, Tuple<U...>>> = 0>
  Tuple(Tuple<U...> other) : ObjectRef(std::move(other)) {}

  template <size_t kIndex>
  Member<kIndex> get() const {
    return details::ReadExactly<Member<kIndex>>(GetArrayObj()->items() + kIndex);
  }
  template <size_t kIndex, typename U>
  void Set(U&& value) {
    Any item(static_cast<Member<kIndex>>(std::forward<U>(value)));
    ArrayObj::Writable(&data_, 0)->SetItem(kIndex, std::move(item));
  }
  ArrayObj* GetArrayObj() const { return static_cast<ArrayObj*>(data_.get()); }

 private:
  void Fill(T... values) {
    data_ = ArrayObj::Create(sizeof...(T));
    (GetArrayObj()->template PushAs<T>(std::move(values)), ...);
  }
};

template <typename... U>
Tuple(U&&...) -> Tuple<details::Plain<U>...>;

template <size_t kIndex, typename... T>
auto get(const Tuple<T...>& tuple) {
  return tuple.template get<kIndex>();
}

template <typename... T>
inline constexpr bool use_default_type_traits_v<Tuple<T...>> = false;
template <typename... To, typename... From>
inline constexpr bool type_subsumes_v<Tuple<To...>, Tuple<From...>> =
    details::kPairwise<details::Subsumes, Tuple<To...>, Tuple<From...>>;

template <typename... T>
struct TypeTraits<Tuple<T...>> : ObjectRefTypeTraitsBase<Tuple<T...>> {
  static bool CheckAnyStrict(const TVMFFIAny* source) {
    const details::SequenceObj* array = details::ArrayOfLength(source, sizeof...(T));
    [[maybe_unused]] size_t at = 0;
    return array != nullptr && (details::IsExactly<T>(array->items() + at++) && ...);
  }
  static std::optional<Tuple<T...>> TryCastFromAnyView(const TVMFFIAny* source) {
    if (CheckAnyStrict(source)) return TypeTraits::CopyFromAnyViewAfterCheck(source);
    const details::SequenceObj* array = details::ArrayOfLength(source, sizeof...(T));
    if (array == nullptr) return std::nullopt;
    ObjectPtr<ArrayObj> copy = ArrayObj::Create(sizeof...(T));
    if (!(AppendNext<T>(array, copy.get()) && ...)) return std::nullopt;
    return details::ObjectUnsafe::ObjectRefFromObjectPtr<Tuple<T...>>(std::move(copy));
  }
  static std::string GetMismatchTypeInfo(const TVMFFIAny* source) {
    return details::DescribeBadTuple<T...>(source);
  }
  static std::string TypeStr() {
    return details::GenericName("Tuple", {details::Type2Str<T>::v()...});
  }
  static std::string TypeSchema() { return details::SchemaOf<T...>("Tuple"); }

 private:
  template <typename Member>
  static bool AppendNext(const details::SequenceObj* source, ArrayObj* copy) {
    details::OwnedValue member;
    if (!details::ConvertElement<Member>(source->items() + copy->size(), &member)) return false;
    copy->PushOwned(member.Take());
    return true;
  }
};

}  // namespace tvm::ffi

template <typename... T>
struct std::tuple_size<tvm::ffi::Tuple<T...>> : std::integral_constant<size_t, sizeof...(T)> {};
template <size_t kIndex, typename... T>
struct std::tuple_element<kIndex, tvm::ffi::Tuple<T...>>
    : std::tuple_element<kIndex, std::tuple<T...>> {};

#endif  // TVM_FFI_CONTAINER_TUPLE_H_
