#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/function.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/unordered_map.h>
#include <nanobind/stl/vector.h>

#include <cstdint>
#include <optional>
#include <vector>

#include "peer_kernels.h"

namespace {

namespace nb = nanobind;
using Tensor = nb::ndarray<nb::ro>;

int64_t Address(const Tensor& x) { return reinterpret_cast<intptr_t>(x.data()); }

int64_t ThreeTensors(const Tensor& x, const Tensor& y, const Tensor& z) {
  return x.ndim() + y.ndim() + z.ndim();
}

int64_t TenArguments(const Tensor& a, const Tensor& b, const Tensor& c, const Tensor& d,
                     const Tensor& e, const Tensor& f, const std::optional<Tensor>& absent,
                     int64_t count, double scale, bool flag) {
  return ThreeTensors(a, b, c) + ThreeTensors(d, e, f) + absent.has_value() + count +
         static_cast<int64_t>(scale) + flag;
}

nb::ndarray<nb::pytorch> EmptyLike(const Tensor& x) {
  char* data = nullptr;
  {
    // Only this part can run without the GIL: the owner is a Python object.
    nb::gil_scoped_release released;
    data = new char[x.nbytes()];
  }
  nb::capsule owner(data, [](void* bytes) noexcept { delete[] static_cast<char*>(bytes); });
  const auto* shape = reinterpret_cast<const size_t*>(x.shape_ptr());
  return nb::ndarray<nb::pytorch>(data, x.ndim(), shape, owner, nullptr, x.dtype());
}

int64_t SumRanks(const std::vector<Tensor>& tensors) {
  int64_t sum = 0;
  for (const Tensor& tensor : tensors) sum += tensor.ndim();
  return sum;
}

}  // namespace

NB_MODULE(nanobind_calls, module) {
  const nb::call_guard<nb::gil_scoped_release> release_gil;
  nb::class_<peer::Counter>(module, "Counter")
      .def(nb::init<int64_t>())
      .def("plus", &peer::Counter::Plus, release_gil)
      .def_ro("value", &peer::Counter::value);
  peer::DefineFunctions(module, release_gil);
  module.def("address", &Address);
  module.def("three_tensors", &ThreeTensors, release_gil);
  module.def("ten_arguments", &TenArguments, nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg(),
             nb::arg(), nb::arg().none(), nb::arg(), nb::arg(), nb::arg(), release_gil);
  module.def("empty_like", &EmptyLike);
  module.def("sum_ranks", &SumRanks, release_gil);
}
