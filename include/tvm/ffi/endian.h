#ifndef TVM_FFI_ENDIAN_H_
#define TVM_FFI_ENDIAN_H_

#include <cstddef>

// True where the machine's byte order is that of stored data: little-endian.
#ifndef TVM_FFI_IO_NO_ENDIAN_SWAP
#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
#define TVM_FFI_IO_NO_ENDIAN_SWAP 0
#else
#define TVM_FFI_IO_NO_ENDIAN_SWAP 1
#endif
#endif

namespace tvm::ffi {

// Reverses the bytes of each of `count` elements.
inline void ByteSwap(void* data, size_t element_bytes, size_t count) {
  for (auto* element = static_cast<char*>(data); count != 0; --count, element += element_bytes) {
    for (size_t i = 0; i < element_bytes / 2; ++i) {
      const char low = element[i];
      element[i] = element[element_bytes - 1 - i];
      element[element_bytes - 1 - i] = low;
    }
  }
}

}  // namespace tvm::ffi
#endif  // TVM_FFI_ENDIAN_H_
