// Map<K, V>: a table in insertion order with value semantics, copied on write.
#ifndef TVM_FFI_CONTAINER_MAP_H_
#define TVM_FFI_CONTAINER_MAP_H_

#include <tvm/ffi/container/map_base.h>

namespace tvm::ffi {

class MapObj : public details::TableObj {
 public:
  TVM_FFI_DECLARE_BUILTIN_OBJECT(kTVMFFIMap);
};

template <typename K, typename V, typename = void>
class Map : public details::TableRef<K, V, MapObj> {
  using Base = details::TableRef<K, V, MapObj>;

 public:
  using Base::Base;
  Map() = default;
  template <typename K2, typename V2,
            details::When<type_subsumes_v<K, K2> && type_subsumes_v<V, V2>> = 0>
  Map(Map<K2, V2> other)
      : Base(details::ObjectUnsafe::ObjectPtrFromObjectRef<Object>(std::move(other))) {}

  MapObj* CopyOnWrite() { return static_cast<MapObj*>(this->Writable()); }
};

// Where both have a key, `overrides` wins.
template <typename K, typename V>
Map<K, V> Merge(Map<K, V> base, const Map<K, V>& overrides) {
  for (const auto& [key, value] : overrides) base.Set(key, value);
  return base;
}

template <typename K, typename V>
inline constexpr bool use_default_type_traits_v<Map<K, V>> = false;
template <typename K, typename V, typename K2, typename V2>
inline constexpr bool type_subsumes_v<Map<K, V>, Map<K2, V2>> =
    (type_subsumes_v<K, K2> && type_subsumes_v<V, V2>);

template <typename K, typename V>
struct TypeTraits<Map<K, V>> : details::TableTraits<Map<K, V>, K, V> {};

}  // namespace tvm::ffi
#endif  // TVM_FFI_CONTAINER_MAP_H_
