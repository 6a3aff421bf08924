// Shape owns a list of extents, and ShapeView borrows one.
#ifndef TVM_FFI_CONTAINER_SHAPE_H_
#define TVM_FFI_CONTAINER_SHAPE_H_

#include <tvm/ffi/container/array.h>

namespace tvm::ffi {
namespace details {

// The readers of Shape and ShapeView, over their `data()` and `size()`.
template <typename Self>
class Extents {
 public:
  using index_type = int64_t;
  using value_type = int64_t;

  const int64_t* begin() const { return self().data(); }
  const int64_t* end() const { return begin() + self().size(); }
  bool empty() const { return self().size() == 0; }
  int64_t operator[](size_t index) const { return begin()[index]; }
  int64_t front() const { return at(0); }
  int64_t back() const { return at(self().size() - 1); }
  int64_t at(size_t index) const {
    if (TVM_FFI_PREDICT_FALSE(index >= self().size())) {
      Fail("IndexError", {"indexing ", Decimal(static_cast<int64_t>(index)), " on a Shape of size ",
                          Decimal(self().size())});
    }
    return begin()[index];
  }
  int64_t Product() const {
    int64_t product = 1;
    for (const int64_t extent : *this) product *= extent;
    return product;
  }

 private:
  const Self& self() const { return static_cast<const Self&>(*this); }
};

}  // namespace details

class ShapeView : public details::Extents<ShapeView> {
 public:
  ShapeView() = default;
  ShapeView(const int64_t* data, size_t size) : cell_{data, size} {}
  // The list lives until the end of the full expression, which is long enough for an argument.
  ShapeView(const std::initializer_list<int64_t>& extents)
      : cell_{extents.begin(), extents.size()} {}
  const int64_t* data() const { return cell_.data; }
  size_t size() const { return cell_.size; }

 private:
  TVMFFIShapeCell cell_{};
};

namespace details {

// Row-major strides, in elements.
inline void FillStridesFromShape(ShapeView shape, int64_t* strides) {
  uint64_t stride = 1;
  for (size_t i = shape.size(); i-- != 0; stride *= shape[i]) {
    strides[i] = static_cast<int64_t>(stride);
  }
}

}  // namespace details

class ShapeObj : public Object, public TVMFFIShapeCell {
 public:
  using index_type = int64_t;
  // The extents follow the object, and start out unset.
  explicit ShapeObj(size_t count) : TVMFFIShapeCell{reinterpret_cast<int64_t*>(this + 1), count} {}
  int64_t Product() const { return ShapeView(data, size).Product(); }
  TVM_FFI_DECLARE_BUILTIN_OBJECT(kTVMFFIShape);
};

class Shape : public ObjectRef, public details::Extents<Shape> {
 public:
  Shape() : Shape(ShapeView()) {}
  template <typename Iterator, typename = details::CategoryOf<Iterator>>
  Shape(Iterator first, Iterator last) {
    for (int64_t* out = Allocate(std::distance(first, last)); first != last; ++first)
      *out++ = *first;
  }
  Shape(ShapeView extents) : Shape(extents.begin(), extents.end()) {}
  Shape(std::initializer_list<int64_t> extents) : Shape(extents.begin(), extents.end()) {}
  // Templates, so that only their users compile the containers.
  template <typename Allocator>
  Shape(const std::vector<int64_t, Allocator>& extents) : Shape(extents.begin(), extents.end()) {}
  template <typename Void>
  Shape(const Array<int64_t, Void>& extents) : Shape(extents.begin(), extents.end()) {}

  static Shape StridesFromShape(ShapeView shape) {
    Shape strides(UnsafeInit{});
    details::FillStridesFromShape(shape, strides.Allocate(shape.size()));
    return strides;
  }

  const int64_t* data() const { return get()->data; }
  size_t size() const { return get()->size; }
  operator ShapeView() const { return {data(), size()}; }

  TVM_FFI_DEFINE_OBJECT_REF_METHODS_NOTNULLABLE(Shape, ObjectRef, ShapeObj);

 private:
  friend struct TypeTraits<Shape>;
  int64_t* Allocate(size_t count) {
    data_ = make_inplace_array_object<ShapeObj, int64_t>(count, count);
    return const_cast<int64_t*>(data());
  }
};

inline std::ostream& operator<<(std::ostream& stream, ShapeView shape) {
  stream << '[';
  for (size_t i = 0; i < shape.size(); ++i) stream << (i == 0 ? "" : ", ") << shape[i];
  return stream << ']';
}
inline std::ostream& operator<<(std::ostream& stream, const Shape& shape) {
  return stream << ShapeView(shape);
}

template <>
inline constexpr bool use_default_type_traits_v<Shape> = false;

template <>
struct TypeTraits<Shape> : ObjectRefTypeTraitsBase<Shape> {
  using DirectType = Shape;
  static constexpr int32_t field_static_type_index = kTVMFFIShape;

  static bool Accepts(const TVMFFIAny* source) {
    const details::SequenceObj* extents = details::SequenceIn(source);
    if (extents == nullptr) return CheckAnyStrict(source);
    size_t i = 0;
    while (i < extents->size() && details::IsIntOrBool(extents->items() + i)) ++i;
    return i == extents->size();
  }
  static Shape Convert(const TVMFFIAny* source) {
    const details::SequenceObj* extents = details::SequenceIn(source);
    if (extents == nullptr) return CopyFromAnyViewAfterCheck(source);
    Shape shape(UnsafeInit{});
    int64_t* out = shape.Allocate(extents->size());
    for (const Any& extent : *extents) *out++ = details::RawOf(extent).v_int64;
    return shape;
  }
  template <typename Result = Shape>
  static std::optional<Result> TryCastFromAnyView(const TVMFFIAny* source) {
    return details::DirectTraits<Result>::TryCastFromAnyView(source);
  }
  static std::string GetMismatchTypeInfo(const TVMFFIAny* source) {
    return details::DescribeBadElement(source, details::IsIntOrBool,
                                       TypeTraitsBase::GetMismatchTypeInfo);
  }
};

}  // namespace tvm::ffi
#endif  // TVM_FFI_CONTAINER_SHAPE_H_
