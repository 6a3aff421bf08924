// The kernels that nanobind and pybind11 bind alike, under the names of calls.cc and objects.cc.
#ifndef BENCH_NATIVE_PEER_KERNELS_H_
#define BENCH_NATIVE_PEER_KERNELS_H_

#include <cstdint>
#include <functional>
#include <numeric>
#include <string>
#include <unordered_map>
#include <vector>

namespace peer {

struct Counter {
  explicit Counter(int64_t start) : value(start) {}
  int64_t Plus(int64_t step) const { return value + step; }

  int64_t value;
};

inline int64_t Add(int64_t a, int64_t b) { return a + b; }

template <typename T>
T Echo(T value) {
  return value;
}

template <typename T>
T Sum(const std::vector<T>& values) {
  return std::accumulate(values.begin(), values.end(), T{0});
}

inline int64_t SumCalls(const std::function<int64_t(int64_t)>& function, int64_t count) {
  int64_t sum = 0;
  for (int64_t i = 0; i < count; ++i) sum += function(i);
  return sum;
}

inline int64_t SumRows(const std::vector<std::vector<int64_t>>& rows) {
  int64_t sum = 0;
  for (const auto& row : rows) sum += Sum(row);
  return sum;
}

inline int64_t SumValues(const std::unordered_map<std::string, int64_t>& items) {
  int64_t sum = 0;
  for (const auto& item : items) sum += item.second;
  return sum;
}

inline int64_t SumLengths(const std::vector<std::string>& strings) {
  int64_t sum = 0;
  for (const std::string& text : strings) sum += text.size();
  return sum;
}

inline std::vector<int64_t> Iota(int64_t size) {
  std::vector<int64_t> values(size);
  std::iota(values.begin(), values.end(), 0);
  return values;
}

template <typename Module, typename ReleaseGil>
void DefineFunctions(Module& module, ReleaseGil release_gil) {
  module.def("add", &Add, release_gil);
  module.def("add_gil_held", &Add);
  module.def("echo", &Echo<std::string>, release_gil);
  module.def("sum_calls", &SumCalls, release_gil);
  module.def("sum_calls_gil_held", &SumCalls);
  module.def("sum_integers", &Sum<int64_t>, release_gil);
  module.def("sum_floats", &Sum<double>, release_gil);
  module.def("sum_rows", &SumRows, release_gil);
  module.def("sum_values", &SumValues, release_gil);
  module.def("sum_lengths", &SumLengths, release_gil);
  module.def("iota", &Iota, release_gil);
  module.def("echo_strings", &Echo<std::vector<std::string>>, release_gil);
  module.def("echo_map", &Echo<std::unordered_map<std::string, int64_t>>, release_gil);
  module.def("make_counter", [](int64_t start) { return Counter(start); }, release_gil);
  module.def("counter_value", [](const Counter& counter) { return counter.value; }, release_gil);
}

}  // namespace peer

#endif  // BENCH_NATIVE_PEER_KERNELS_H_
