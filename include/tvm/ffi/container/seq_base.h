// The storage and the members that Array and List share.
#ifndef TVM_FFI_CONTAINER_SEQ_BASE_H_
#define TVM_FFI_CONTAINER_SEQ_BASE_H_

#include <tvm/ffi/container/container_details.h>

namespace tvm::ffi {
namespace details {

[[noreturn]] TVM_FFI_COLD TVM_FFI_HIDDEN inline void FailIndex(int64_t index, int64_t size) {
  Fail("IndexError", {"Index ", Decimal(index), " out of bounds ", Decimal(size)});
}

// Any binary may have made the object, and may edit it: the cell is the whole state.
class SequenceObj : public Object, protected TVMFFISeqCell {
  using Cell = TVMFFISeqCell;

 public:
  SequenceObj(const SequenceObj&) = delete;
  SequenceObj& operator=(const SequenceObj&) = delete;
  ~SequenceObj() {
    const TVMFFIAny* end = items() + Cell::size;
    for (const TVMFFIAny* item = items(); item != end; ++item) ReleaseValue(*item);
    if (data_deleter != nullptr) data_deleter(data);
  }

  size_t size() const { return static_cast<size_t>(Cell::size); }
  size_t capacity() const { return static_cast<size_t>(Cell::capacity); }
  bool empty() const { return Cell::size == 0; }
  const Any* begin() const { return static_cast<const Any*>(data); }
  const Any* end() const { return begin() + Cell::size; }
  const Any& at(int64_t index) const { return begin()[Checked(index)]; }
  const Any& operator[](int64_t index) const { return at(index); }
  void SetItem(int64_t index, Any value) {
    static_cast<Any*>(data)[Checked(index)] = std::move(value);
  }

  // Empties the sequence if that releases nothing. Its destructor then cannot recurse.
  bool DropIfFlat() {
    const TVMFFIAny* end = items() + Cell::size;
    for (const TVMFFIAny* item = items(); item != end; ++item) {
      if (HoldsObject(*item)) return false;
    }
    Cell::size = 0;
    return true;
  }

  // The members below trust their caller for bounds and for room.
  TVMFFIAny* items() const { return static_cast<TVMFFIAny*>(data); }
  void PushOwned(const TVMFFIAny& value) { StoreValue(value, items() + Cell::size++); }
  template <typename T>
  void PushAs(T value) {
    const int64_t count = Cell::size;
    StoreAs<T>(std::move(value), items() + count);
    Cell::size = count + 1;
  }
  // Counts in values that the caller has written past the end.
  void ExtendOver(int64_t count) { Cell::size += count; }
  void PushCopies(const TVMFFIAny* first, size_t count) {
    TVMFFIAny* out = items() + Cell::size;
    for (size_t i = 0; i < count; ++i) RetainValue(out[i] = first[i]);
    Cell::size += static_cast<int64_t>(count);
  }
  // Moves `count` owned values in, before `position`.
  void InsertOwned(size_t position, const TVMFFIAny* values, size_t count) {
    Move(items() + position + count, items() + position, size() - position);
    Move(items() + position, values, count);
    Cell::size += static_cast<int64_t>(count);
  }
  // Moves all of `source` in, before `position`.
  void Splice(size_t position, SequenceObj* source) {
    InsertOwned(position, source->items(), source->size());
    source->Cell::size = 0;
  }
  // Closes a range whose values the caller has taken.
  void CloseGap(size_t first, size_t last) {
    Move(items() + first, items() + last, size() - last);
    Cell::size -= static_cast<int64_t>(last - first);
  }
  void Erase(size_t first, size_t last) {
    for (size_t i = first; i < last; ++i) ReleaseValue(items()[i]);
    CloseGap(first, last);
  }

 protected:
  SequenceObj(void* storage, size_t room, void (*deleter)(void*))
      : Cell{storage, 0, static_cast<int64_t>(room), deleter} {}
  static void Move(TVMFFIAny* to, const TVMFFIAny* from, size_t count) {
    if (count != 0) std::memmove(to, from, count * sizeof(TVMFFIAny));
  }

 private:
  int64_t Checked(int64_t index) const {
    if (TVM_FFI_PREDICT_FALSE(static_cast<uint64_t>(index) >= size())) FailIndex(index, Cell::size);
    return index;
  }
};

inline size_t GrownCapacity(size_t capacity, size_t needed) {
  const size_t doubled = capacity < 2 ? 4 : 2 * capacity;
  return needed > doubled ? needed : doubled;
}

template <typename T>
class TVM_FFI_OWN_ABI SequenceIterator {
 public:
  using iterator_category = std::random_access_iterator_tag;
  using difference_type = std::ptrdiff_t;
  using value_type = T;
  using pointer = const T*;
  using reference = const T;

  SequenceIterator() = default;
  explicit SequenceIterator(const TVMFFIAny* item) : item_(item) {}
  reference operator*() const { return ReadExactly<T>(item_); }
  reference operator[](difference_type n) const { return ReadExactly<T>(item_ + n); }
  SequenceIterator& operator+=(difference_type n) {
    item_ += n;
    return *this;
  }
  SequenceIterator& operator-=(difference_type n) { return *this += -n; }
  SequenceIterator& operator++() { return *this += 1; }
  SequenceIterator& operator--() { return *this -= 1; }
  SequenceIterator operator++(int) { return SequenceIterator(item_++); }
  SequenceIterator operator--(int) { return SequenceIterator(item_--); }
  SequenceIterator operator+(difference_type n) const { return SequenceIterator(item_ + n); }
  SequenceIterator operator-(difference_type n) const { return SequenceIterator(item_ - n); }
  friend SequenceIterator operator+(difference_type n, SequenceIterator it) { return it + n; }
  difference_type operator-(SequenceIterator other) const { return item_ - other.item_; }
  bool operator==(SequenceIterator other) const { return item_ == other.item_; }
  bool operator!=(SequenceIterator other) const { return item_ != other.item_; }
  bool operator<(SequenceIterator other) const { return item_ < other.item_; }
  bool operator>(SequenceIterator other) const { return item_ > other.item_; }
  bool operator<=(SequenceIterator other) const { return item_ <= other.item_; }
  bool operator>=(SequenceIterator other) const { return item_ >= other.item_; }

 private:
  const TVMFFIAny* item_ = nullptr;
};

// `Obj::Create(capacity)` makes the storage. `Obj::Writable(&pointer, capacity)` gives storage
// that may be edited and has that much room: this is where a value and a shared sequence differ.
template <typename T, typename Obj>
class SequenceRef : public ObjectRef {
 public:
  using value_type = T;
  using iterator = SequenceIterator<T>;
  using reverse_iterator = std::reverse_iterator<iterator>;
  using ContainerType = Obj;
  static constexpr bool _type_is_nullable = false;
  static constexpr bool _type_container_is_exact = false;

  // An Array's first few places come with the object, at no further cost.
  SequenceRef() : ObjectRef(Obj::Create(Obj::_type_index == kTVMFFIArray ? 4 : 0)) {}
  explicit SequenceRef(UnsafeInit) {}
  explicit SequenceRef(ObjectPtr<Object> object) : ObjectRef(std::move(object)) {}
  explicit SequenceRef(size_t count, const T& value)
      : ObjectRef(Obj::CreateRepeated(static_cast<int64_t>(count), Any(value))) {}
  template <typename Iterator, typename = CategoryOf<Iterator>>
  SequenceRef(Iterator first, Iterator last) : ObjectRef(Obj::Create(LengthHint(first, last))) {
    if constexpr (std::is_base_of_v<std::forward_iterator_tag, CategoryOf<Iterator>>) {
      for (Obj* storage = object(); first != last; ++first) storage->template PushAs<T>(*first);
    } else {
      for (; first != last; ++first) push_back(*first);
    }
  }
  SequenceRef(std::initializer_list<T> values) : SequenceRef(values.begin(), values.end()) {}
  SequenceRef(const std::vector<T>& values) : SequenceRef(values.begin(), values.end()) {}

  // A moved-from sequence is null, and reads as empty.
  size_t size() const { return defined() ? object()->size() : 0; }
  size_t capacity() const { return defined() ? object()->capacity() : 0; }
  bool empty() const { return size() == 0; }
  iterator begin() const { return iterator(defined() ? object()->items() : nullptr); }
  iterator end() const { return begin() + static_cast<std::ptrdiff_t>(size()); }
  reverse_iterator rbegin() const { return reverse_iterator(end()); }
  reverse_iterator rend() const { return reverse_iterator(begin()); }
  // NOLINTBEGIN(readability-const-return-type): `a[0] = x` must not compile.
  const T operator[](int64_t index) const {
    return ReadExactly<T>(object()->items() + Checked(index));
  }
  const T front() const { return (*this)[0]; }
  const T back() const { return (*this)[static_cast<int64_t>(size()) - 1]; }
  // NOLINTEND(readability-const-return-type)

  void Set(int64_t index, T value) {
    Checked(index);
    Writable(0)->SetItem(index, Any(std::move(value)));
  }
  void push_back(T value) { Writable(size() + 1)->template PushAs<T>(std::move(value)); }
  template <typename... Args>
  void emplace_back(Args&&... args) {
    push_back(T(std::forward<Args>(args)...));
  }
  void insert(iterator position, T value) {
    const size_t at = Offset(position);
    OwnedValue item;
    StoreAs<T>(std::move(value), &item.raw);
    Writable(size() + 1)->InsertOwned(at, &item.raw, 1);
    item.Take();
  }
  template <typename Iterator>
  void insert(iterator position, Iterator first, Iterator last) {
    const size_t at = Offset(position);
    const SequenceRef added(first, last);  // The range may be part of this sequence.
    Writable(size() + added.size())->Splice(at, added.object());
  }
  void erase(iterator position) { erase(position, position + 1); }
  void erase(iterator first, iterator last) {
    const size_t from = Offset(first);
    const size_t to = Offset(last);
    if (from > to) Fail("IndexError", {"Cannot erase a range that ends before it starts"});
    Writable(0)->Erase(from, to);
  }
  void pop_back() {
    const size_t last = Checked(static_cast<int64_t>(size()) - 1);
    Writable(0)->Erase(last, last + 1);
  }
  void clear() {
    if (!empty()) Obj::Clear(&data_);
  }
  void reserve(int64_t count) {
    if (count > static_cast<int64_t>(capacity())) Writable(static_cast<size_t>(count));
  }
  // New places hold None.
  void resize(int64_t count) {
    if (count < 0)
      Fail("ValueError", {"Cannot resize a sequence to ", Decimal(count), " elements"});
    const auto wanted = static_cast<size_t>(count);
    Obj* storage = Writable(wanted);
    if (wanted < storage->size()) storage->Erase(wanted, storage->size());
    while (storage->size() < wanted) storage->PushOwned(TVMFFIAny{});
  }
  template <typename Iterator>
  void Assign(Iterator first, Iterator last) {
    const SequenceRef values(first, last);
    clear();
    Writable(values.size())->Splice(0, values.object());
  }

 protected:
  Obj* object() const { return static_cast<Obj*>(data_.get()); }
  Obj* Writable(size_t room) { return Obj::Writable(&data_, room); }

 private:
  size_t Checked(int64_t index) const {
    if (TVM_FFI_PREDICT_FALSE(static_cast<uint64_t>(index) >= size())) {
      FailIndex(index, static_cast<int64_t>(size()));
    }
    return static_cast<size_t>(index);
  }
  size_t Offset(iterator position) const {
    const int64_t offset = position - begin();
    if (static_cast<uint64_t>(offset) > size()) FailIndex(offset, static_cast<int64_t>(size()));
    return static_cast<size_t>(offset);
  }
};

template <typename Obj>
ObjectPtr<Obj> RepeatValue(int64_t count, const Any& value) {
  ObjectPtr<Obj> sequence = Obj::Create(static_cast<size_t>(count));
  for (int64_t i = 0; i < count; ++i) sequence->PushCopies(&RawOf(value), 1);
  return sequence;
}

// The Array or List that `value` holds, or null.
inline const SequenceObj* SequenceIn(const TVMFFIAny* value) {
  const bool is_sequence = value->type_index == kTVMFFIArray || value->type_index == kTVMFFIList;
  return is_sequence ? ObjectAt<SequenceObj>(value->v_obj) : nullptr;
}

// Finds the first element that `accepts` refuses.
TVM_FFI_COLD TVM_FFI_HIDDEN inline std::string DescribeBadElement(
    const TVMFFIAny* source, bool (*accepts)(const TVMFFIAny*),
    std::string (*describe)(const TVMFFIAny*)) {
  const SequenceObj* sequence = SequenceIn(source);
  for (size_t i = 0; sequence != nullptr && i < sequence->size(); ++i) {
    if (accepts(sequence->items() + i)) continue;
    return Concat({source->type_index == kTVMFFIArray ? "Array" : "List", "[index ", Decimal(i),
                   ": ", describe(sequence->items() + i), "]"});
  }
  return TypeIndexToTypeKey(source->type_index);
}

template <typename Ref, typename T>
struct SequenceTraits : ObjectRefTypeTraitsBase<Ref> {
  using Obj = typename Ref::ContainerType;
  static constexpr int32_t field_static_type_index = Obj::_type_index;

  static bool CheckAnyStrict(const TVMFFIAny* source) {
    if (source->type_index != Obj::_type_index) return false;
    const auto* sequence = ObjectAt<Obj>(source->v_obj);
    for (const Any& item : *sequence) {
      if (!IsExactly<T>(&RawOf(item))) return false;
    }
    return true;
  }
  static std::optional<Ref> TryCastFromAnyView(const TVMFFIAny* source) {
    if (CheckAnyStrict(source)) return ObjectUnsafe::RefFromBorrowed<Ref>(source->v_obj);
    const SequenceObj* sequence = SequenceIn(source);
    if (sequence == nullptr) return std::nullopt;
    ObjectPtr<Obj> copy = Obj::Create(sequence->size());
    for (const Any& item : *sequence) {
      OwnedValue element;
      if (!ConvertElement<T>(&RawOf(item), &element)) return std::nullopt;
      copy->PushOwned(element.Take());
    }
    return Ref(ObjectPtr<Object>(std::move(copy)));
  }
  static std::string GetMismatchTypeInfo(const TVMFFIAny* source) {
    return DescribeBadElement(source, CanCast<T>, DescribeMismatch<T>);
  }
  static std::string TypeStr() {
    return GenericName(Obj::_type_index == kTVMFFIArray ? "Array" : "List", {Type2Str<T>::v()});
  }
  static std::string TypeSchema() {
    return MakeSchema(Obj::_type_key, {details::TypeSchema<T>::v()});
  }
};

}  // namespace details
}  // namespace tvm::ffi
#endif  // TVM_FFI_CONTAINER_SEQ_BASE_H_
