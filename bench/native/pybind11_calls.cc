#include <pybind11/functional.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <cstdint>

#include "peer_kernels.h"

namespace {

namespace py = pybind11;

// pybind11 has no DLPack support, so it takes only tensors that offer the buffer protocol.
int64_t Address(const py::buffer& x) { return reinterpret_cast<intptr_t>(x.request().ptr); }

int64_t ThreeTensors(const py::buffer& x, const py::buffer& y, const py::buffer& z) {
  const py::buffer_info views[] = {x.request(), y.request(), z.request()};
  py::gil_scoped_release released;
  return views[0].ndim + views[1].ndim + views[2].ndim;
}

}  // namespace

PYBIND11_MODULE(pybind11_calls, module) {
  const py::call_guard<py::gil_scoped_release> release_gil;
  py::class_<peer::Counter>(module, "Counter")
      .def(py::init<int64_t>())
      .def("plus", &peer::Counter::Plus, release_gil)
      .def_readonly("value", &peer::Counter::value);
  peer::DefineFunctions(module, release_gil);
  module.def("address", &Address);
  module.def("three_tensors", &ThreeTensors);
}
