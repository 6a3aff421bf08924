// The short strings of a container are made and freed together, so they share allocations. A
// string that is kept for longer keeps its small block alive.
#ifndef FERRULE_PYTHON_TEXT_SLAB_H_
#define FERRULE_PYTHON_TEXT_SLAB_H_

#include "python/python.h"

namespace ferrule {

class TextSlab {
 public:
  TextSlab() = default;
  TextSlab(const TextSlab&) = delete;
  TextSlab& operator=(const TextSlab&) = delete;
  ~TextSlab() { Close(); }

  // An owned string.
  TVMFFIAny Copy(std::string_view text) {
    if (text.size() <= kMaxInlineBytes || text.size() > kMaxText || ++seen_ <= kUnsharedFirst) {
      return CopyText(kTVMFFISmallStr, text.data(), text.size());
    }
    const size_t bytes = sizeof(Text) + (text.size() / alignof(Text) + 1) * alignof(Text);
    if (block_ == nullptr || used_ + bytes > kBlockBytes) Open();
    auto* object = new (reinterpret_cast<char*>(block_) + used_) Text;
    used_ += bytes;
    ++count_;
    auto* contents = reinterpret_cast<char*>(object + 1);
    contents[text.copy(contents, text.size())] = '\0';
    *object = {{kSoleOwnerCount, kTVMFFIStr, 0, {Delete}}, {contents, text.size()}, block_};
    return TaggedPtr(kTVMFFIStr, object);
  }

 private:
  static constexpr size_t kBlockBytes = 1024;
  static constexpr size_t kMaxText = 128;
  static constexpr size_t kUnsharedFirst = 2;  // A lone string would waste a block.

  struct Block {
    // The strings that have been freed, less those that were made. The second is known at Close.
    std::atomic<int64_t> balance{0};
  };
  struct Text {
    TVMFFIObject header;
    TVMFFIByteArray cell;
    Block* block;
  };

  static void Settle(Block* block, int64_t change) {
    if (block->balance.fetch_add(change, std::memory_order_acq_rel) + change == 0)
      ::operator delete(block);
  }
  static void Delete(void* handle, int flags) {
    if ((flags & kTVMFFIObjectDeleterFlagBitMaskWeak) != 0)
      Settle(static_cast<Text*>(handle)->block, 1);
  }
  void Close() {
    if (block_ != nullptr) Settle(std::exchange(block_, nullptr), -count_);
  }
  void Open() {
    Close();
    block_ = new (::operator new(kBlockBytes)) Block();
    used_ = sizeof(Block);
    count_ = 0;
  }

  Block* block_ = nullptr;
  size_t used_ = 0;
  size_t seen_ = 0;
  int64_t count_ = 0;
};

}  // namespace ferrule
#endif  // FERRULE_PYTHON_TEXT_SLAB_H_
