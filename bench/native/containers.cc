// C++ container operations under Google Benchmark. Each time covers all the elements.
#include <benchmark/benchmark.h>
#include <tvm/ffi/container/array.h>
#include <tvm/ffi/container/dict.h>
#include <tvm/ffi/container/list.h>
#include <tvm/ffi/container/map.h>
#include <tvm/ffi/string.h>

#include <cstdint>
#include <numeric>
#include <string>
#include <vector>

namespace {

namespace ffi = tvm::ffi;
using Array = ffi::Array<int64_t>;
using List = ffi::List<int64_t>;
using benchmark::State;

template <typename Operation>
void CheckThenTime(State& state, int64_t expected, Operation operation) {
  if (static_cast<int64_t>(operation()) != expected) {
    state.SkipWithError("wrong result");
    return;
  }
  for ([[maybe_unused]] auto iteration : state) {
    auto result = operation();
    benchmark::DoNotOptimize(result);
    benchmark::ClobberMemory();
  }
}

int64_t Size(const State& state) { return state.range(0); }
int64_t SumOfIndices(const State& state) { return Size(state) * (Size(state) - 1) / 2; }

std::vector<int64_t> Integers(const State& state) {
  std::vector<int64_t> values(Size(state));
  std::iota(values.begin(), values.end(), 0);
  return values;
}

std::vector<ffi::String> Strings(const State& state) {
  std::vector<ffi::String> strings;
  for (int64_t i : Integers(state)) strings.emplace_back("element " + std::to_string(i));
  return strings;
}

template <template <typename, typename, typename...> class Mapping, typename Key>
Mapping<Key, int64_t> Enumerate(const std::vector<Key>& keys) {
  Mapping<Key, int64_t> mapping;
  int64_t index = 0;
  for (const Key& key : keys) mapping.Set(key, index++);
  return mapping;
}

template <typename Sequence>
void PushBack(State& state) {
  const int64_t size = Size(state);
  CheckThenTime(state, size, [&] {
    Sequence values;
    for (int64_t i = 0; i < size; ++i) values.push_back(i);
    return values.size();
  });
}

void ArrayFromVector(State& state) {
  const auto source = Integers(state);
  CheckThenTime(state, source.back(), [&] { return Array(source).back(); });
}

void ArrayIterate(State& state) {
  const Array values(Integers(state));
  CheckThenTime(state, SumOfIndices(state), [&] {
    int64_t sum = 0;
    for (int64_t value : values) sum += value;
    return sum;
  });
}

void ArrayIndex(State& state) {
  const Array values(Integers(state));
  const int64_t size = Size(state);
  CheckThenTime(state, SumOfIndices(state), [&] {
    int64_t sum = 0;
    for (int64_t i = 0; i < size; ++i) sum += values[i];
    return sum;
  });
}

void ArrayCopyOnWrite(State& state) {
  const Array shared(Integers(state));
  CheckThenTime(state, 7, [&] {
    Array copy = shared;
    copy.Set(0, 7);
    return copy[0] - shared[0];
  });
}

void ArrayCastFromAny(State& state) {
  const ffi::Any any = Array(Integers(state));
  CheckThenTime(state, Size(state), [&] { return any.cast<Array>().size(); });
}

template <template <typename, typename, typename...> class Mapping, auto MakeKeys>
void Insert(State& state) {
  const auto keys = MakeKeys(state);
  CheckThenTime(state, Size(state), [&] { return Enumerate<Mapping>(keys).size(); });
}

template <auto MakeKeys>
void MapLookUp(State& state) {
  const auto keys = MakeKeys(state);
  const auto map = Enumerate<ffi::Map>(keys);
  CheckThenTime(state, SumOfIndices(state), [&] {
    int64_t sum = 0;
    for (const auto& key : keys) sum += map.at(key);
    return sum;
  });
}

void MapIterate(State& state) {
  const auto map = Enumerate<ffi::Map>(Integers(state));
  CheckThenTime(state, SumOfIndices(state), [&] {
    int64_t sum = 0;
    for (const auto& item : map) sum += item.second;
    return sum;
  });
}

void MapCopyAndErase(State& state) {
  const auto keys = Integers(state);
  const auto shared = Enumerate<ffi::Map>(keys);
  CheckThenTime(state, Size(state), [&] {
    auto copy = shared;
    for (int64_t key : keys) copy.erase(key);
    return shared.size() - copy.size();
  });
}

void Register(const char* name, void (*operation)(State&)) {
  benchmark::RegisterBenchmark(name, operation)->Arg(10)->Arg(1000)->Arg(100000);
}

}  // namespace

int main(int argc, char** argv) {
  Register("Array push_back", PushBack<Array>);
  Register("Array from a vector", ArrayFromVector);
  Register("Array iteration", ArrayIterate);
  Register("Array indexing", ArrayIndex);
  Register("Array copy on write", ArrayCopyOnWrite);
  Register("Array cast from Any", ArrayCastFromAny);
  Register("List push_back", PushBack<List>);
  Register("Map insertion, integer keys", Insert<ffi::Map, Integers>);
  Register("Map insertion, string keys", Insert<ffi::Map, Strings>);
  Register("Map look-up, integer keys", MapLookUp<Integers>);
  Register("Map look-up, string keys", MapLookUp<Strings>);
  Register("Map iteration", MapIterate);
  Register("Map copy and erasure", MapCopyAndErase);
  Register("Dict insertion, string keys", Insert<ffi::Dict, Strings>);
  benchmark::Initialize(&argc, argv);
  return benchmark::RunSpecifiedBenchmarks() > 0 ? 0 : 1;
}
