// Lets the standard containers cross the ABI. They are copied in both directions.
//
// They can be parameters, results, fields and the arguments of a Function. An AnyView cannot borrow
// one, because nothing would own the copy: make an Any.
#ifndef TVM_FFI_EXTRA_STL_H_
#define TVM_FFI_EXTRA_STL_H_

#include <tvm/ffi/container/array.h>
#include <tvm/ffi/container/list.h>
#include <tvm/ffi/container/map.h>
#include <tvm/ffi/container/tuple.h>
#include <tvm/ffi/function.h>

#include <array>
#include <map>
#include <variant>

namespace tvm::ffi {
namespace details {

template <typename Container>
struct CopyingTraits : TypeTraitsBase {
  static constexpr bool storage_enabled = false;
  static constexpr bool needs_owner = true;
  static void CopyToAnyView(const Container&, TVMFFIAny*) {
    static_assert(sizeof(Container) == 0, "an AnyView cannot borrow this type: make an Any of it");
  }
};

// What std::vector and std::array share.
template <typename Container, typename T = typename Container::value_type>
struct RangeTraits : CopyingTraits<Container> {
  static void MoveToAny(Container items, TVMFFIAny* out) {
    ObjectPtr<ArrayObj> array = ArrayObj::Create(items.size());
    for (auto&& item : items) array->PushOwned(Disown(Any(T(std::move(item)))));
    *out = Disown(std::move(array));
  }
  static std::string GetMismatchTypeInfo(const TVMFFIAny* source) {
    return DescribeBadElement(source, CanCast<T>, DescribeMismatch<T>);
  }
};

template <typename Table, typename K = typename Table::key_type,
          typename V = typename Table::mapped_type>
struct StdMapTraits : CopyingTraits<Table> {
  static void MoveToAny(Table entries, TVMFFIAny* out) {
    *out = Disown(Map<Any, Any>(entries.begin(), entries.end()));
  }
  static std::optional<Table> TryCastFromAnyView(const TVMFFIAny* source) {
    const TableObj* table = TableIn(source);
    if (table == nullptr) return std::nullopt;
    Table entries;
    for (const auto& entry : *table) {
      auto key = TryCastValue<K>(&RawOf(entry.first));
      auto value = TryCastValue<V>(&RawOf(entry.second));
      if (!key || !value) return std::nullopt;
      entries.insert_or_assign(*std::move(key), *std::move(value));
    }
    return entries;
  }
  static std::string GetMismatchTypeInfo(const TVMFFIAny* source) {
    return DescribeBadEntry(source, CanCast<K>, DescribeMismatch<K>, CanCast<V>,
                            DescribeMismatch<V>);
  }
};

// The texts of the type `Traits::kName<Args...>`.
template <typename Traits, typename... Args>
struct GenericTexts {
  static std::string TypeStr() { return GenericName(Traits::kName, {Type2Str<Args>::v()...}); }
  static std::string TypeSchema() { return SchemaOf<Args...>(Traits::kName); }
};

}  // namespace details

template <typename T>
struct TypeTraits<std::optional<T>> : details::OptionalTraits<std::optional<T>, T>,
                                      details::GenericTexts<TypeTraits<std::optional<T>>, T> {
  static constexpr const char* kName = "std::optional";
};

template <typename T>
struct TypeTraits<std::vector<T>> : details::RangeTraits<std::vector<T>>,
                                    details::GenericTexts<TypeTraits<std::vector<T>>, T> {
  static constexpr const char* kName = "std::vector";
  static std::optional<std::vector<T>> TryCastFromAnyView(const TVMFFIAny* source) {
    const details::SequenceObj* sequence = details::SequenceIn(source);
    if (sequence == nullptr) return std::nullopt;
    std::vector<T> items;
    items.reserve(sequence->size());
    for (const Any& item : *sequence) {
      auto value = item.try_cast<T>();
      if (!value) return std::nullopt;
      items.push_back(*std::move(value));
    }
    return items;
  }
};

template <typename T, size_t kLength>
struct TypeTraits<std::array<T, kLength>> : details::RangeTraits<std::array<T, kLength>> {
  static std::optional<std::array<T, kLength>> TryCastFromAnyView(const TVMFFIAny* source) {
    const details::SequenceObj* array = details::ArrayOfLength(source, kLength);
    if (array == nullptr) return std::nullopt;
    std::array<T, kLength> items{};
    const Any* next = array->begin();
    for (T& item : items) {
      auto value = next++->try_cast<T>();
      if (!value) return std::nullopt;
      item = *std::move(value);
    }
    return items;
  }
  static std::string GetMismatchTypeInfo(const TVMFFIAny* source) {
    if (details::ArrayOfLength(source, kLength) == nullptr) return details::DescribeLength(source);
    return TypeTraits::RangeTraits::GetMismatchTypeInfo(source);
  }
  static std::string TypeStr() {
    return details::GenericName("std::array",
                                {details::Type2Str<T>::v(), details::Decimal(kLength)});
  }
  static std::string TypeSchema() {
    return details::MakeSchema("std::array",
                               {details::TypeSchema<T>::v(), details::Decimal(kLength)});
  }
};

template <typename... T>
struct TypeTraits<std::tuple<T...>> : details::CopyingTraits<std::tuple<T...>>,
                                      details::GenericTexts<TypeTraits<std::tuple<T...>>, T...> {
  static constexpr const char* kName = "std::tuple";
  static void MoveToAny(std::tuple<T...> members, TVMFFIAny* out) {
    ObjectPtr<ArrayObj> array = ArrayObj::Create(sizeof...(T));
    const auto push = [&array](Any item) { array->PushOwned(details::Disown(std::move(item))); };
    std::apply([&push](T&... member) { (push(std::move(member)), ...); }, members);
    *out = details::Disown(std::move(array));
  }
  static std::optional<std::tuple<T...>> TryCastFromAnyView(const TVMFFIAny* source) {
    const details::SequenceObj* array = details::ArrayOfLength(source, sizeof...(T));
    if (array == nullptr) return std::nullopt;
    return Read(array->begin(), std::index_sequence_for<T...>());
  }
  static std::string GetMismatchTypeInfo(const TVMFFIAny* source) {
    return details::DescribeBadTuple<T...>(source);
  }

 private:
  template <size_t... kIndex>
  static std::optional<std::tuple<T...>> Read(const Any* items, std::index_sequence<kIndex...>) {
    const auto join = [](auto... member) -> std::optional<std::tuple<T...>> {
      if (!(member && ...)) return std::nullopt;
      return std::tuple<T...>(*std::move(member)...);
    };
    return join(items[kIndex].template try_cast<T>()...);
  }
};

template <typename K, typename V, typename... Rest>
struct TypeTraits<std::map<K, V, Rest...>>
    : details::StdMapTraits<std::map<K, V, Rest...>>,
      details::GenericTexts<TypeTraits<std::map<K, V, Rest...>>, K, V> {
  static constexpr const char* kName = "std::map";
};

template <typename K, typename V, typename... Rest>
struct TypeTraits<std::unordered_map<K, V, Rest...>>
    : details::StdMapTraits<std::unordered_map<K, V, Rest...>>,
      details::GenericTexts<TypeTraits<std::unordered_map<K, V, Rest...>>, K, V> {
  static constexpr const char* kName = "std::unordered_map";
};

// Unlike a Variant, it takes the first alternative that converts, though a later one fits exactly.
template <typename... T>
struct TypeTraits<std::variant<T...>>
    : TypeTraitsBase, details::GenericTexts<TypeTraits<std::variant<T...>>, T...> {
  using Self = std::variant<T...>;
  static constexpr const char* kName = "std::variant";
  static constexpr bool storage_enabled = (TypeTraits<T>::storage_enabled && ...);
  static constexpr bool needs_owner = (details::kNeedsOwner<T> || ...);

  static void CopyToAnyView(const Self& value, TVMFFIAny* out) {
    *out = std::visit([](const auto& held) { return AnyView(held).CopyToTVMFFIAny(); }, value);
  }
  static void MoveToAny(Self value, TVMFFIAny* out) {
    *out = std::visit([](auto& held) { return details::Disown(Any(std::move(held))); }, value);
  }
  static bool CheckAnyStrict(const TVMFFIAny* source) {
    return (details::IsExactly<T>(source) || ...);
  }
  static Self CopyFromAnyViewAfterCheck(const TVMFFIAny* source) {
    std::optional<Self> result;
    static_cast<void>(((details::IsExactly<T>(source) && TryAs<T>(source, &result)) || ...));
    return std::move(result).value();
  }
  static Self MoveFromAnyAfterCheck(TVMFFIAny* source) {
    const Any taken = details::AnyUnsafe::MoveTVMFFIAnyToAny(source);
    return CopyFromAnyViewAfterCheck(&details::RawOf(taken));
  }
  static std::optional<Self> TryCastFromAnyView(const TVMFFIAny* source) {
    std::optional<Self> result;
    static_cast<void>((TryAs<T>(source, &result) || ...));
    return result;
  }

 private:
  template <typename Alternative>
  static bool TryAs(const TVMFFIAny* source, std::optional<Self>* result) {
    auto value = details::TryCastValue<Alternative>(source);
    if (!value) return false;
    result->emplace(std::in_place_type<Alternative>, *std::move(value));
    return true;
  }
};

// An empty function is None.
template <typename R, typename... Args>
struct TypeTraits<std::function<R(Args...)>> : details::CopyingTraits<std::function<R(Args...)>> {
  using Self = std::function<R(Args...)>;

  static void MoveToAny(Self f, TVMFFIAny* out) {
    *out = f ? details::Disown(Function::FromTyped(std::move(f))) : TVMFFIAny{};
  }
  static std::optional<Self> TryCastFromAnyView(const TVMFFIAny* source) {
    auto packed = TypeTraits<Function>::TryCastFromAnyView(source);
    if (!packed) return std::nullopt;
    return packed->defined() ? Self(TypedFunction<R(Args...)>(*std::move(packed))) : Self();
  }
  static std::string TypeStr() {
    const std::string lead = details::Concat({"std::function<", details::Type2Str<R>::v(), "("});
    return details::Join(lead, {details::Type2Str<Args>::v()...}, ", ", ")>");
  }
  static std::string TypeSchema() {
    return details::MakeSchema("std::function",
                               {details::TypeSchema<R>::v(),
                                details::Join("[", {details::TypeSchema<Args>::v()...}, ",", "]")});
  }
};

}  // namespace tvm::ffi
#endif  // TVM_FFI_EXTRA_STL_H_
