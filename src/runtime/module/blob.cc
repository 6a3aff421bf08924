#include "runtime/module/blob.h"

#include "runtime/core/common.h"

namespace ferrule {
namespace {

void Expect(bool holds, const char* problem) {
  if (!holds) Fail("RuntimeError", {"The library's embedded modules are malformed: ", problem});
}

// Integers are 64 bits, little-endian and unaligned.
class Reader {
 public:
  explicit Reader(std::string_view bytes) : rest_(bytes) {}

  uint64_t Integer() {
    uint64_t value = 0;
    std::memcpy(&value, Take(sizeof(value)).data(), sizeof(value));
    if (!TVM_FFI_IO_NO_ENDIAN_SWAP) ByteSwap(&value, sizeof(value), 1);
    return value;
  }
  std::string_view Text() { return Take(Integer()); }
  std::vector<uint64_t> Integers() {
    std::vector<uint64_t> values;
    for (uint64_t count = Integer(); count != 0; --count) values.push_back(Integer());
    return values;
  }

 private:
  std::string_view Take(uint64_t size) {
    Expect(size <= rest_.size(), "the data ends early");
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return taken;
  }
  std::string_view rest_;
};

}  // namespace

std::vector<EmbeddedModule> ParseBlob(const char* blob) {
  Reader reader({blob + sizeof(uint64_t), Reader({blob, sizeof(uint64_t)}).Integer()});
  const std::vector<uint64_t> starts = reader.Integers();
  const std::vector<uint64_t> children = reader.Integers();
  Expect(starts.size() >= 2, "there is no module");
  std::vector<EmbeddedModule> modules(starts.size() - 1);
  for (size_t i = 0; i < modules.size(); ++i) {
    modules[i].kind = reader.Text();
    if (modules[i].kind != kOwnLibraryKind) modules[i].payload = reader.Text();
    Expect(starts[i] <= starts[i + 1] && starts[i + 1] <= children.size(),
           "a list of imports is out of range");
    for (uint64_t at = starts[i]; at < starts[i + 1]; ++at) {
      Expect(children[at] < modules.size(), "an import is out of range");
      modules[i].imports.push_back(children[at]);
    }
  }
  return modules;
}

}  // namespace ferrule
