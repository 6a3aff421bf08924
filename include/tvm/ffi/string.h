// String and Bytes: immutable values of 16 bytes, inline up to 7 bytes and shared beyond.
#ifndef TVM_FFI_STRING_H_
#define TVM_FFI_STRING_H_

#include <tvm/ffi/error.h>

#include <cctype>
#include <iomanip>
#include <stdexcept>
#include <string_view>

namespace tvm::ffi {

class String;

namespace details {

constexpr size_t kMaxInlineBytes = sizeof(TVMFFIAny::v_bytes) - 1;

inline bool IsOwnedString(const TVMFFIAny& value) {
  return value.type_index == kTVMFFISmallStr || value.type_index == kTVMFFIStr;
}
inline bool IsOwnedBytes(const TVMFFIAny& value) {
  return value.type_index == kTVMFFISmallBytes || value.type_index == kTVMFFIBytes;
}
inline bool IsText(const TVMFFIAny& value) {
  return IsOwnedString(value) || IsOwnedBytes(value) || value.type_index == kTVMFFIRawStr ||
         value.type_index == kTVMFFIByteArrayPtr;
}

// The contents of an owned string or bytes value. They may lie inside `value`.
inline std::string_view OwnedText(const TVMFFIAny& value) {
  if (HoldsObject(value)) return ToStringView(*TVMFFIBytesGetByteArrayPtr(value.v_obj));
  return {value.v_bytes, value.small_str_len};
}
// The same for any value that IsText.
inline std::string_view TextOf(const TVMFFIAny& value) {
  if (value.type_index == kTVMFFIRawStr) return value.v_c_str;
  if (value.type_index != kTVMFFIByteArrayPtr) return OwnedText(value);
  return ToStringView(*static_cast<const TVMFFIByteArray*>(value.v_ptr));
}

// Up to seven bytes as one word, with no loop and no call.
inline uint64_t LoadShort(const char* data, size_t size) {
  uint64_t word = 0;
  if (TVM_FFI_IO_NO_ENDIAN_SWAP && size >= 4) {
    uint32_t head;
    uint32_t tail;
    std::memcpy(&head, data, 4);
    std::memcpy(&tail, data + size - 4, 4);
    word = head | (uint64_t{tail} << (8 * (size - 4)));
  } else if (TVM_FFI_IO_NO_ENDIAN_SWAP && size != 0) {
    const auto at = [data](size_t i) { return uint64_t{static_cast<uint8_t>(data[i])} << (8 * i); };
    word = at(0) | at(size / 2) | at(size - 1);
  } else if (size != 0) {
    std::memcpy(&word, data, size);
  }
  return word;
}

// An owned copy, under kTVMFFISmallStr or kTVMFFISmallBytes if it fits.
inline TVMFFIAny CopyText(int32_t small_tag, const char* data, size_t size) {
  TVMFFIAny value;
  if (size <= kMaxInlineBytes) {
    value.type_index = small_tag;
    value.small_str_len = static_cast<uint32_t>(size);
    value.v_uint64 = LoadShort(data, size);
  } else {
    const TVMFFIByteArray text{data, size};
    CheckStatus(small_tag == kTVMFFISmallStr ? TVMFFIStringFromByteArray(&text, &value)
                                             : TVMFFIBytesFromByteArray(&text, &value));
  }
  return value;
}

// Keeps a std::string that is too long to be worth copying.
struct AdoptedText : Object, TVMFFIByteArray {
  explicit AdoptedText(std::string&& source) : text(std::move(source)) {
    data = text.data();
    size = text.size();
  }
  std::string text;
};

TVM_FFI_NO_INLINE TVM_FFI_HIDDEN inline TVMFFIAny MoveText(int32_t small_tag, std::string&& text) {
  if (text.size() < 128) return CopyText(small_tag, text.data(), text.size());
  TVMFFIObject* header = HeaderOf(NewObject<AdoptedText>(0, std::move(text)));
  header->type_index = small_tag == kTVMFFISmallStr ? kTVMFFIStr : kTVMFFIBytes;
  return TaggedObject(header);
}

// One owned ABI value. The storage of Any, String and Bytes.
class OwnedValue {
 public:
  OwnedValue() = default;
  explicit OwnedValue(const TVMFFIAny& owned) { StoreValue(owned, &raw); }
  OwnedValue(const OwnedValue& other) noexcept : raw(other.raw) { RetainValue(raw); }
  OwnedValue(OwnedValue&& other) noexcept : raw(other.Take()) {}
  OwnedValue& operator=(const OwnedValue& other) noexcept {  // NOLINT(*-self-assignment)
    RetainValue(other.raw);
    Adopt(other.raw);
    return *this;
  }
  OwnedValue& operator=(OwnedValue&& other) noexcept {
    Adopt(other.Take());
    return *this;
  }
  ~OwnedValue() { ReleaseValue(raw); }

  TVMFFIAny Take() noexcept {
    const TVMFFIAny owned = LoadValue(raw);
    StoreValue(TaggedInt(kTVMFFINone, 0), &raw);
    return owned;
  }
  void Adopt(TVMFFIAny owned) noexcept {
    const TVMFFIAny old = raw;
    StoreValue(owned, &raw);
    ReleaseValue(old);
  }

  TVMFFIAny raw{};
};

template <typename T, int32_t kSmallTag, int32_t kHeapTag, int32_t kBorrowedTag>
struct TextTraits;

// What String and Bytes share. A moved-from value holds None, which reads as empty.
class TextValue {
 public:
  const char* data() const noexcept { return OwnedText(value_.raw).data(); }
  size_t size() const noexcept { return OwnedText(value_.raw).size(); }
  operator std::string() const { return {data(), size()}; }

 protected:
  template <typename, int32_t, int32_t, int32_t>
  friend struct TextTraits;
  explicit TextValue(const TVMFFIAny& owned) : value_(owned) {}
  std::string_view view() const noexcept { return OwnedText(value_.raw); }
  OwnedValue value_;
};

template <typename T>
constexpr bool kIsStringLike =
    std::is_same_v<T, String> || std::is_same_v<T, std::string> ||
    std::is_same_v<std::decay_t<T>, const char*> || std::is_same_v<std::decay_t<T>, char*>;

// Selects the operators between a String and a String, a std::string or a C string.
template <typename A, typename B>
using WhenStringOperands = When<(std::is_same_v<A, String> && kIsStringLike<B>) ||
                                (std::is_same_v<B, String> && kIsStringLike<A>)>;

inline std::string_view ViewOf(const TextValue& text) { return {text.data(), text.size()}; }
inline std::string_view ViewOf(const std::string& text) { return text; }
inline std::string_view ViewOf(std::string_view text) { return text; }
inline std::string_view ViewOf(const char* text) { return text; }
inline std::string_view ViewOf(const TVMFFIByteArray& text) { return ToStringView(text); }

}  // namespace details

class Bytes : public details::TextValue {
 public:
  Bytes() : TextValue(details::TaggedInt(kTVMFFISmallBytes, 0)) {}
  Bytes(const char* data, size_t size)
      : TextValue(details::CopyText(kTVMFFISmallBytes, data, size)) {}
  Bytes(TVMFFIByteArray bytes) : Bytes(bytes.data, bytes.size) {}
  Bytes(const std::string& bytes) : Bytes(bytes.data(), bytes.size()) {}
  Bytes(std::string&& bytes) : TextValue(details::MoveText(kTVMFFISmallBytes, std::move(bytes))) {}
  void swap(Bytes& other) noexcept { std::swap(value_.raw, other.value_.raw); }
};

class String : public details::TextValue {
 public:
  static constexpr size_t npos = static_cast<size_t>(-1);

  String() : TextValue(details::TaggedInt(kTVMFFISmallStr, 0)) {}
  String(const char* data, size_t size)
      : TextValue(details::CopyText(kTVMFFISmallStr, data, size)) {}
  String(const char* text) : String(text, std::strlen(text)) {}
  String(const std::string& text) : String(text.data(), text.size()) {}
  String(std::string&& text) : TextValue(details::MoveText(kTVMFFISmallStr, std::move(text))) {}
  explicit String(TVMFFIByteArray text) : String(text.data, text.size) {}
  String(std::nullptr_t) = delete;

  const char* c_str() const noexcept { return data(); }
  size_t length() const noexcept { return size(); }
  bool empty() const noexcept { return size() == 0; }
  void swap(String& other) noexcept { std::swap(value_.raw, other.value_.raw); }
  char at(size_t position) const { return view().at(position); }
  String substr(size_t position = 0, size_t count = npos) const {
    return String(details::ToByteArray(view().substr(position, count)));
  }

  // `Text` is a String, a std::string, a string_view, a C string or a TVMFFIByteArray.
  template <typename Text>
  int compare(const Text& other) const {
    return view().compare(details::ViewOf(other));
  }
  template <typename Text>
  size_t find(const Text& needle, size_t position = 0) const {
    return view().find(details::ViewOf(needle), position);
  }
  template <typename Text>
  bool starts_with(const Text& prefix) const {
    return starts_with(details::ViewOf(prefix).data(), details::ViewOf(prefix).size());
  }
  template <typename Text>
  bool ends_with(const Text& suffix) const {
    return ends_with(details::ViewOf(suffix).data(), details::ViewOf(suffix).size());
  }
  size_t find(const char* needle, size_t position, size_t count) const {
    return view().find(needle, position, count);
  }
  bool starts_with(const char* prefix, size_t count) const {
    return count <= size() && view().compare(0, count, prefix, count) == 0;
  }
  bool ends_with(const char* suffix, size_t count) const {
    return count <= size() && view().compare(size() - count, count, suffix, count) == 0;
  }

  // Keeps empty pieces. They point into this value.
  template <typename Piece = std::string_view>
  std::vector<Piece> Split(char separator) const {
    std::vector<Piece> pieces;
    for (std::string_view rest = view();;) {
      const size_t end = rest.find(separator);
      pieces.push_back(rest.substr(0, end));
      if (end == npos) return pieces;
      rest.remove_prefix(end + 1);
    }
  }
};

#define TVM_FFI_STRING_COMPARISON(op)                                      \
  template <typename A, typename B, details::WhenStringOperands<A, B> = 0> \
  bool operator op(const A& a, const B& b) {                               \
    return details::ViewOf(a) op details::ViewOf(b);                       \
  }
TVM_FFI_STRING_COMPARISON(==)
TVM_FFI_STRING_COMPARISON(!=)
TVM_FFI_STRING_COMPARISON(<)
TVM_FFI_STRING_COMPARISON(<=)
TVM_FFI_STRING_COMPARISON(>)
TVM_FFI_STRING_COMPARISON(>=)
#undef TVM_FFI_STRING_COMPARISON

template <typename A, typename B, details::WhenStringOperands<A, B> = 0>
String operator+(const A& a, const B& b) {
  const std::string_view head = details::ViewOf(a);
  const std::string_view tail = details::ViewOf(b);
  std::string text;
  text.reserve(head.size() + tail.size());
  text.append(head).append(tail);
  return String(std::move(text));
}

inline std::ostream& operator<<(std::ostream& stream, const String& text) {
  return stream << details::ViewOf(text);
}

namespace details {

// Quotes `text`. A control byte with no short form becomes `numeric_prefix` and two hex digits.
TVM_FFI_COLD TVM_FFI_HIDDEN inline std::string Quote(std::string_view text,
                                                     std::string_view escaped, const char* letters,
                                                     const char* numeric_prefix) {
  constexpr const char* kHex = "0123456789abcdef";
  std::string quoted;
  quoted += '"';
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    if (const size_t at = escaped.find(c); at != escaped.npos) {
      (quoted += '\\') += letters[at];
    } else if (byte < 0x20 || byte == 0x7f) {
      (quoted.append(numeric_prefix) += kHex[byte >> 4]) += kHex[byte & 15];
    } else {
      quoted += c;
    }
  }
  quoted += '"';
  return quoted;
}

inline std::string QuoteJSON(std::string_view text) {
  return Quote(text, "\"\\/\b\f\n\r\t", "\"\\/bfnrt", "\\u00");
}

template <typename T, int32_t kSmallTag, int32_t kHeapTag, int32_t kBorrowedTag>
struct TextTraits : DirectTraits<T> {
  static void CopyToAnyView(const T& text, TVMFFIAny* out) { *out = text.value_.raw; }
  static void MoveToAny(T text, TVMFFIAny* out) { *out = text.value_.Take(); }
  static bool CheckAnyStrict(const TVMFFIAny* source) {
    return source->type_index == kSmallTag || source->type_index == kHeapTag;
  }
  static bool Accepts(const TVMFFIAny* source) {
    return CheckAnyStrict(source) || source->type_index == kBorrowedTag;
  }
  static T CopyFromAnyViewAfterCheck(const TVMFFIAny* source) {
    T text;
    RetainValue(text.value_.raw = *source);
    return text;
  }
  static T MoveFromAnyAfterCheck(TVMFFIAny* source) {
    T text;
    text.value_.raw = *source;
    *source = TVMFFIAny{};
    return text;
  }
  static T Convert(const TVMFFIAny* source) {
    if (source->type_index != kBorrowedTag) return CopyFromAnyViewAfterCheck(source);
    T text;
    CheckStatus(TVMFFIAnyViewToOwnedAny(source, &text.value_.raw));
    return text;
  }
};

}  // namespace details

// The text as a JSON string literal.
inline String EscapeStringJSON(const String& text) {
  return details::QuoteJSON(details::ViewOf(text));
}
inline String EscapeString(const String& text) { return EscapeStringJSON(text); }
// The text as a Python string literal.
inline String EscapedStringPy(const String& text) {
  return details::Quote(details::ViewOf(text), "\"\\\n\r\t", "\"\\nrt", "\\x");
}

template <>
struct TypeTraits<String>
    : details::TextTraits<String, kTVMFFISmallStr, kTVMFFIStr, kTVMFFIRawStr> {
  static constexpr const char* Name() { return StaticTypeKey::kTVMFFIStr; }
  static std::string TypeStr() { return details::Concat({"str"}); }
};

template <>
struct TypeTraits<Bytes>
    : details::TextTraits<Bytes, kTVMFFISmallBytes, kTVMFFIBytes, kTVMFFIByteArrayPtr> {
  static constexpr const char* Name() { return StaticTypeKey::kTVMFFIBytes; }
  static std::string TypeStr() { return details::Concat({"bytes"}); }
};

template <>
struct TypeTraits<const char*> : details::DirectTraits<const char*> {
  static constexpr bool storage_enabled = false;
  static constexpr const char* Name() { return StaticTypeKey::kTVMFFIRawStr; }
  static void CopyToAnyView(const char* text, TVMFFIAny* out) {
    *out = details::TaggedPtr(text != nullptr ? kTVMFFIRawStr : kTVMFFINone, text);
  }
  static void MoveToAny(const char* text, TVMFFIAny* out) {
    *out =
        text != nullptr ? details::CopyText(kTVMFFISmallStr, text, std::strlen(text)) : TVMFFIAny{};
  }
  static bool Accepts(const TVMFFIAny* source) { return source->type_index == kTVMFFIRawStr; }
  static const char* Convert(const TVMFFIAny* source) { return source->v_c_str; }
};

template <size_t kSize>
struct TypeTraits<char[kSize]> : TypeTraits<const char*> {};

template <>
struct TypeTraits<TVMFFIByteArray*> : details::DirectTraits<TVMFFIByteArray*> {
  static constexpr bool storage_enabled = false;
  static constexpr const char* Name() { return StaticTypeKey::kTVMFFIByteArrayPtr; }
  static void CopyToAnyView(TVMFFIByteArray* bytes, TVMFFIAny* out) {
    *out = details::TaggedPtr(bytes != nullptr ? kTVMFFIByteArrayPtr : kTVMFFINone, bytes);
  }
  static void MoveToAny(TVMFFIByteArray* bytes, TVMFFIAny* out) {
    *out = bytes != nullptr ? details::CopyText(kTVMFFISmallBytes, bytes->data, bytes->size)
                            : TVMFFIAny{};
  }
  static bool Accepts(const TVMFFIAny* source) { return source->type_index == kTVMFFIByteArrayPtr; }
  static TVMFFIByteArray* Convert(const TVMFFIAny* source) {
    return static_cast<TVMFFIByteArray*>(source->v_ptr);
  }
};

template <>
struct TypeTraits<std::string> : details::DirectTraits<std::string> {
  static constexpr bool storage_enabled = false;
  static constexpr const char* Name() { return "std::string"; }
  static void CopyToAnyView(const std::string& text, TVMFFIAny* out) {
    if (std::strlen(text.c_str()) != text.size()) {
      details::Fail("ValueError", {"A std::string is lent as a C string, which would end at the "
                                   "NUL that it contains. Pass a String or Bytes."});
    }
    *out = details::TaggedPtr(kTVMFFIRawStr, text.c_str());
  }
  static void MoveToAny(std::string text, TVMFFIAny* out) {
    *out = details::MoveText(kTVMFFISmallStr, std::move(text));
  }
  static bool Accepts(const TVMFFIAny* source) { return details::IsText(*source); }
  static std::string Convert(const TVMFFIAny* source) {
    return std::string(details::TextOf(*source));
  }
};

}  // namespace tvm::ffi

template <>
struct std::hash<tvm::ffi::String> {
  size_t operator()(const tvm::ffi::details::TextValue& text) const noexcept {
    return std::hash<std::string_view>()(tvm::ffi::details::ViewOf(text));
  }
};
template <>
struct std::hash<tvm::ffi::Bytes> : std::hash<tvm::ffi::String> {};

#endif  // TVM_FFI_STRING_H_
