// The modules that a library embeds in its symbol `__tvm_ffi__library_bin`.
#ifndef FERRULE_RUNTIME_MODULE_BLOB_H_
#define FERRULE_RUNTIME_MODULE_BLOB_H_

#include <cstdint>
#include <string_view>
#include <vector>

namespace ferrule {

// The kind of the record that stands for the library itself.
constexpr std::string_view kOwnLibraryKind = "_lib";

struct EmbeddedModule {
  std::string_view kind;
  std::string_view payload;
  std::vector<uint64_t> imports;  // Positions of other records.
};

// `blob` starts with its own length. The result is not empty, and points into the blob.
std::vector<EmbeddedModule> ParseBlob(const char* blob);

}  // namespace ferrule
#endif  // FERRULE_RUNTIME_MODULE_BLOB_H_
