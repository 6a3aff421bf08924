// Containers and a class. Its compilation is timed too, as the library of a dozen functions and a
// class, so keep the exports at twelve.
#include <tvm/ffi/reflection/registry.h>
#include <tvm/ffi/tvm_ffi.h>

#include <cstdint>

namespace {

namespace ffi = tvm::ffi;
using ffi::Array;
using ffi::Map;
using ffi::String;

class CounterObj : public ffi::Object {
 public:
  explicit CounterObj(int64_t start) : value(start) {}
  int64_t Plus(int64_t step) const { return value + step; }

  int64_t value;

  TVM_FFI_DECLARE_OBJECT_INFO_FINAL("bench.Counter", CounterObj, ffi::Object);
};

template <typename T>
T Sum(Array<T> values) {
  T sum = 0;
  for (T value : values) sum += value;
  return sum;
}

int64_t SumRows(Array<Array<int64_t>> rows) {
  int64_t sum = 0;
  for (Array<int64_t> row : rows) sum += Sum(row);
  return sum;
}

int64_t SumValues(Map<String, int64_t> items) {
  int64_t sum = 0;
  for (const auto& item : items) sum += item.second;
  return sum;
}

int64_t SumLengths(Array<String> strings) {
  int64_t sum = 0;
  for (const String& text : strings) sum += text.size();
  return sum;
}

int64_t SumRanks(Array<ffi::Tensor> tensors) {
  int64_t sum = 0;
  for (const ffi::Tensor& tensor : tensors) sum += tensor.ndim();
  return sum;
}

Array<int64_t> Iota(int64_t size) {
  Array<int64_t> values;
  values.reserve(size);
  for (int64_t i = 0; i < size; ++i) values.push_back(i);
  return values;
}

template <typename T>
T Echo(T value) {
  return value;
}

ffi::ObjectRef MakeCounter(int64_t start) {
  return ffi::ObjectRef(ffi::make_object<CounterObj>(start));
}

int64_t CounterValue(const CounterObj* counter) { return counter->value; }

}  // namespace

TVM_FFI_STATIC_INIT_BLOCK() {
  namespace refl = ffi::reflection;
  refl::ObjectDef<CounterObj>()
      .def(refl::init<int64_t>())
      .def("plus", &CounterObj::Plus)
      .def_ro("value", &CounterObj::value);
}

TVM_FFI_DLL_EXPORT_TYPED_FUNC(sum_integers, Sum<int64_t>);
TVM_FFI_DLL_EXPORT_TYPED_FUNC(sum_floats, Sum<double>);
TVM_FFI_DLL_EXPORT_TYPED_FUNC(sum_rows, SumRows);
TVM_FFI_DLL_EXPORT_TYPED_FUNC(sum_values, SumValues);
TVM_FFI_DLL_EXPORT_TYPED_FUNC(sum_lengths, SumLengths);
TVM_FFI_DLL_EXPORT_TYPED_FUNC(sum_ranks, SumRanks);
TVM_FFI_DLL_EXPORT_TYPED_FUNC(iota, Iota);
TVM_FFI_DLL_EXPORT_TYPED_FUNC(echo_strings, Echo<Array<String>>);
TVM_FFI_DLL_EXPORT_TYPED_FUNC(echo_tensors, Echo<Array<ffi::Tensor>>);
TVM_FFI_DLL_EXPORT_TYPED_FUNC(echo_map, (Echo<Map<String, int64_t>>));
TVM_FFI_DLL_EXPORT_TYPED_FUNC(make_counter, MakeCounter);
TVM_FFI_DLL_EXPORT_TYPED_FUNC(counter_value, CounterValue);
