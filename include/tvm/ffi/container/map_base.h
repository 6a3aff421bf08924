// The object and the members that Map and Dict share.
#ifndef TVM_FFI_CONTAINER_MAP_BASE_H_
#define TVM_FFI_CONTAINER_MAP_BASE_H_

#include <tvm/ffi/container/container_details.h>
#include <tvm/ffi/details/hash_table.h>
#include <tvm/ffi/optional.h>

#include <unordered_map>

namespace tvm::ffi::details {

// Yields std::pair<K, V> by value or, with no K and V, the stored pair of Any by reference.
template <typename K = void, typename V = void>
class TVM_FFI_OWN_ABI TableIterator {
  static constexpr bool kRaw = std::is_void_v<K>;

 public:
  using iterator_category = std::bidirectional_iterator_tag;
  using difference_type = int64_t;
  using value_type = std::pair<std::conditional_t<kRaw, Any, K>, std::conditional_t<kRaw, Any, V>>;
  using pointer = const value_type*;
  using reference = std::conditional_t<kRaw, const value_type&, value_type>;

  TableIterator() = default;
  TableIterator(const HashTable* table, uint64_t slot) : table_(table), slot_(slot) {}
  reference operator*() const {
    const TableEntry& entry = table_->EntryAt(slot_);
    if constexpr (kRaw) {
      return *reinterpret_cast<pointer>(&entry);
    } else {
      return {ReadExactly<K>(&entry.key), ReadExactly<V>(&entry.value)};
    }
  }
  pointer operator->() const {
    static_assert(kRaw, "the pair is made on demand: write (*it).first");
    return &**this;
  }
  TableIterator& operator++() { return *this = {table_, table_->Next(slot_)}; }
  TableIterator& operator--() { return *this = {table_, table_->Previous(slot_)}; }
  TableIterator operator++(int) { return std::exchange(*this, {table_, table_->Next(slot_)}); }
  TableIterator operator--(int) { return std::exchange(*this, {table_, table_->Previous(slot_)}); }
  bool operator==(const TableIterator& other) const { return slot_ == other.slot_; }
  bool operator!=(const TableIterator& other) const { return slot_ != other.slot_; }

 private:
  const HashTable* table_ = nullptr;
  uint64_t slot_ = kNoSlot;
};

[[noreturn]] TVM_FFI_COLD TVM_FFI_HIDDEN inline void FailKey(int32_t type_index) {
  Fail("KeyError", {"key is not in ", type_index == kTVMFFIDict ? "Dict" : "Map"});
}

// Any binary may have made the object, and may have changed its layout since.
class TableObj : public Object, public HashTable {
 public:
  using iterator = TableIterator<>;

  TableObj() { InitSmall(); }
  TableObj(const TableObj&) = delete;
  TableObj& operator=(const TableObj&) = delete;
  ~TableObj() {
    ReleaseEntries();
    FreeData();
  }

  size_t size() const { return HashTable::count(); }
  size_t count(const Any& key) const { return Find(RawOf(key)) != kNoSlot ? 1 : 0; }
  const Any& at(const Any& key) const {
    const uint64_t slot = Find(RawOf(key));
    if (slot == kNoSlot) FailKey(type_index());
    return reinterpret_cast<const Any&>(EntryAt(slot).value);
  }
  template <typename Iterator = iterator>
  Iterator begin() const {
    return {this, First()};
  }
  template <typename Iterator = iterator>
  Iterator end() const {
    return {this, kNoSlot};
  }
  template <typename Iterator = iterator>
  Iterator find(const Any& key) const {
    return {this, Find(RawOf(key))};
  }

  // As Assign. The object must be a Dict, or a Map that these headers made.
  void Put(OwnedValue* key, OwnedValue* value) {
    if (!HasRoom() && Find(key->raw) == kNoSlot) MakeDense(size() + 1);
    Assign(key, value);
  }
  void Erase(uint64_t slot) {
    const TableEntry entry = Remove(slot);
    ReleaseValue(entry.key);
    ReleaseValue(entry.value);
  }

  // A Map or a Dict with room for `expected` entries.
  TVM_FFI_NO_INLINE TVM_FFI_HIDDEN static ObjectPtr<TableObj> Create(int32_t type_index,
                                                                     size_t expected) {
    auto table = ObjectUnsafe::ObjectPtrFromOwned<TableObj>(NewObject<TableObj>(kInlineOverhang));
    table->header_.type_index = type_index;
    if (expected > kSmallCapacity) table->MakeDense(expected);
    return table;
  }
  ObjectPtr<TableObj> CopyAs(int32_t type_index) const {
    ObjectPtr<TableObj> copy = Create(type_index, 0);
    copy->CopyFrom(*this);
    return copy;
  }
};

// The Map or Dict that `value` holds, or null.
inline const TableObj* TableIn(const TVMFFIAny* value) {
  const bool is_table = value->type_index == kTVMFFIMap || value->type_index == kTVMFFIDict;
  return is_table ? ObjectAt<TableObj>(value->v_obj) : nullptr;
}

template <typename K, typename V, typename Obj>
class TableRef : public ObjectRef {
  static constexpr bool kIsValue = Obj::_type_index == kTVMFFIMap;

 public:
  using key_type = K;
  using mapped_type = V;
  using iterator = TableIterator<K, V>;
  using ContainerType = Obj;
  static constexpr bool _type_is_nullable = false;
  static constexpr bool _type_container_is_exact = false;

  TableRef() : ObjectRef(TableObj::Create(Obj::_type_index, 0)) {}
  explicit TableRef(UnsafeInit) {}
  explicit TableRef(ObjectPtr<Object> object) : ObjectRef(std::move(object)) {}
  template <typename Iterator, typename = CategoryOf<Iterator>>
  TableRef(Iterator first, Iterator last)
      : ObjectRef(TableObj::Create(Obj::_type_index, LengthHint(first, last))) {
    for (; first != last; ++first) {
      const auto& entry = *first;
      Put(object(), entry.first, entry.second);
    }
  }
  TableRef(std::initializer_list<std::pair<K, V>> entries)
      : TableRef(entries.begin(), entries.end()) {}
  template <typename Hash, typename Equal>
  TableRef(const std::unordered_map<K, V, Hash, Equal>& entries)
      : TableRef(entries.begin(), entries.end()) {}

  // A moved-from table is null, and reads as empty.
  size_t size() const { return defined() ? object()->size() : 0; }
  bool empty() const { return size() == 0; }
  iterator begin() const { return {object(), defined() ? object()->First() : kNoSlot}; }
  iterator end() const { return {object(), kNoSlot}; }
  iterator find(const K& key) const { return {object(), SlotOf(key)}; }
  size_t count(const K& key) const { return SlotOf(key) != kNoSlot ? 1 : 0; }
  std::optional<V> Get(const K& key) const {
    const uint64_t slot = SlotOf(key);
    if (slot == kNoSlot) return std::nullopt;
    return ReadExactly<V>(&object()->EntryAt(slot).value);
  }
  // NOLINTBEGIN(readability-const-return-type): `m[k] = v` must not compile.
  const V at(const K& key) const {
    const uint64_t slot = SlotOf(key);
    if (slot == kNoSlot) FailKey(Obj::_type_index);
    return ReadExactly<V>(&object()->EntryAt(slot).value);
  }
  const V operator[](const K& key) const { return at(key); }
  // NOLINTEND(readability-const-return-type)

  void Set(K key, V value) {
    // A full, small Map of another binary cannot change its layout.
    if (kIsValue && defined() && !object()->HasRoom()) data_ = object()->CopyAs(kTVMFFIMap);
    Put(Writable(), std::move(key), std::move(value));
  }
  void erase(const K& key) {
    // A copy has its entries in the same slots.
    if (const uint64_t slot = SlotOf(key); slot != kNoSlot) Writable()->Erase(slot);
  }
  void clear() {
    if (kIsValue || !defined()) {
      data_ = TableObj::Create(Obj::_type_index, 0);
    } else {
      object()->ReleaseEntries();
      object()->Forget();
    }
  }

 protected:
  TableObj* object() const { return static_cast<TableObj*>(data_.get()); }
  TableObj* Writable() {
    if (TVM_FFI_PREDICT_FALSE(!defined())) {
      data_ = TableObj::Create(Obj::_type_index, 0);
    } else if (kIsValue && TVM_FFI_PREDICT_FALSE(!IsSoleOwner(object()))) {
      data_ = object()->CopyAs(kTVMFFIMap);
    }
    return object();
  }

 private:
  static void Put(TableObj* table, K key, V value) {
    OwnedValue stored_key;
    OwnedValue stored_value;
    StoreAs<K>(std::move(key), &stored_key.raw);
    StoreAs<V>(std::move(value), &stored_value.raw);
    table->Put(&stored_key, &stored_value);
  }
  uint64_t SlotOf(const K& key) const {
    return defined() ? object()->Find(AnyView(key).CopyToTVMFFIAny()) : kNoSlot;
  }
};

using ElementConverter = bool (*)(const TVMFFIAny*, OwnedValue*);

// A copy with converted entries, or null if `source` is no table or an entry is refused.
TVM_FFI_NO_INLINE TVM_FFI_HIDDEN inline ObjectPtr<Object> ConvertTable(
    const TVMFFIAny* source, int32_t type_index, ElementConverter convert_key,
    ElementConverter convert_value) {
  const TableObj* table = TableIn(source);
  if (table == nullptr) return nullptr;
  ObjectPtr<TableObj> copy = TableObj::Create(type_index, table->size());
  for (uint64_t slot = table->First(); slot != kNoSlot; slot = table->Next(slot)) {
    OwnedValue key;
    OwnedValue value;
    const TableEntry& entry = table->EntryAt(slot);
    if (!convert_key(&entry.key, &key) || !convert_value(&entry.value, &value)) return nullptr;
    copy->Put(&key, &value);
  }
  return copy;
}

TVM_FFI_COLD TVM_FFI_HIDDEN inline std::string DescribeBadEntry(
    const TVMFFIAny* source, bool (*accepts_key)(const TVMFFIAny*),
    std::string (*describe_key)(const TVMFFIAny*), bool (*accepts_value)(const TVMFFIAny*),
    std::string (*describe_value)(const TVMFFIAny*)) {
  if (const TableObj* table = TableIn(source)) {
    const char* name = source->type_index == kTVMFFIMap ? "Map" : "Dict";
    for (uint64_t slot = table->First(); slot != kNoSlot; slot = table->Next(slot)) {
      const TableEntry& entry = table->EntryAt(slot);
      if (!accepts_key(&entry.key)) {
        return Concat({name, "[some key is ", describe_key(&entry.key), ", V]"});
      }
      if (!accepts_value(&entry.value)) {
        return Concat({name, "[K, some value is ", describe_value(&entry.value), "]"});
      }
    }
  }
  return TypeIndexToTypeKey(source->type_index);
}

template <typename Ref, typename K, typename V>
struct TableTraits : ObjectRefTypeTraitsBase<Ref> {
  using Obj = typename Ref::ContainerType;

  static bool CheckAnyStrict(const TVMFFIAny* source) {
    if (source->type_index != Obj::_type_index) return false;
    if constexpr (!std::is_same_v<K, Any> || !std::is_same_v<V, Any>) {
      return TableIn(source)->AllEntries([](const TableEntry& entry) {
        return IsExactly<K>(&entry.key) && IsExactly<V>(&entry.value);
      });
    }
    return true;
  }
  static std::optional<Ref> TryCastFromAnyView(const TVMFFIAny* source) {
    if (CheckAnyStrict(source)) return ObjectUnsafe::RefFromBorrowed<Ref>(source->v_obj);
    ObjectPtr<Object> copy =
        ConvertTable(source, Obj::_type_index, ConvertElement<K>, ConvertElement<V>);
    if (copy == nullptr) return std::nullopt;
    return Ref(std::move(copy));
  }
  static std::string GetMismatchTypeInfo(const TVMFFIAny* source) {
    return DescribeBadEntry(source, CanCast<K>, DescribeMismatch<K>, CanCast<V>,
                            DescribeMismatch<V>);
  }
  static std::string TypeStr() {
    return GenericName(Obj::_type_index == kTVMFFIMap ? "Map" : "Dict",
                       {Type2Str<K>::v(), Type2Str<V>::v()});
  }
  static std::string TypeSchema() {
    return MakeSchema(Obj::_type_key, {details::TypeSchema<K>::v(), details::TypeSchema<V>::v()});
  }
};

}  // namespace tvm::ffi::details
#endif  // TVM_FFI_CONTAINER_MAP_BASE_H_
