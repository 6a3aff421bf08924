// Dict<K, V>: a table in insertion order whose holders all see each other's changes.
#ifndef TVM_FFI_CONTAINER_DICT_H_
#define TVM_FFI_CONTAINER_DICT_H_

#include <tvm/ffi/container/map_base.h>

namespace tvm::ffi {

class DictObj : public details::TableObj {
 public:
  TVM_FFI_DECLARE_BUILTIN_OBJECT(kTVMFFIDict);
};

template <typename K, typename V, typename = void>
class Dict : public details::TableRef<K, V, DictObj> {
  using Base = details::TableRef<K, V, DictObj>;

 public:
  using Base::Base;
  Dict() = default;
  template <typename K2, typename V2,
            details::When<type_subsumes_v<K, K2> && type_subsumes_v<V, V2>> = 0>
  Dict(Dict<K2, V2> other)
      : Base(details::ObjectUnsafe::ObjectPtrFromObjectRef<Object>(std::move(other))) {}
};

template <typename K, typename V>
inline constexpr bool use_default_type_traits_v<Dict<K, V>> = false;
template <typename K, typename V, typename K2, typename V2>
inline constexpr bool type_subsumes_v<Dict<K, V>, Dict<K2, V2>> =
    (type_subsumes_v<K, K2> && type_subsumes_v<V, V2>);

template <typename K, typename V>
struct TypeTraits<Dict<K, V>> : details::TableTraits<Dict<K, V>, K, V> {};

}  // namespace tvm::ffi
#endif  // TVM_FFI_CONTAINER_DICT_H_
