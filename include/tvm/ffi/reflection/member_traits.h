// What may follow the name and the value in a definition: a doc string, or one of these traits.
#ifndef TVM_FFI_REFLECTION_MEMBER_TRAITS_H_
#define TVM_FFI_REFLECTION_MEMBER_TRAITS_H_

#include <tvm/ffi/function.h>

namespace tvm::ffi {
namespace details {

// The sum of a definition's extras. It borrows from them.
struct MemberNotes {
  const char* doc = "";
  int64_t flags = 0;
  const TVMFFIAny* default_value = nullptr;
  std::string* metadata = nullptr;  // JSON members, each after a comma.
};

inline void Note(MemberNotes* notes, const char* doc) { notes->doc = doc != nullptr ? doc : ""; }
template <typename Trait, typename = decltype(&Trait::Apply)>
void Note(MemberNotes* notes, const Trait& trait) {
  trait.Apply(notes);
}

template <typename... Extra>
struct Notes : MemberNotes {
  explicit Notes(int64_t base_flags, const Extra&... extra) {
    flags = base_flags;
    metadata = &text;
    (Note(this, extra), ...);
  }
  std::string text;
};
// Most definitions have no extras, and then there is nothing to clean up.
template <>
struct Notes<> : MemberNotes {
  explicit Notes(int64_t base_flags) { flags = base_flags; }
};

}  // namespace details

namespace reflection {

struct InfoTrait {};

class AttachFieldFlag : public InfoTrait {
 public:
  explicit AttachFieldFlag(int32_t flags) : flags_(flags) {}
  static AttachFieldFlag SEqHashIgnore() {
    return AttachFieldFlag(kTVMFFIFieldFlagBitMaskSEqHashIgnore);
  }
  static AttachFieldFlag SEqHashDefRecursive() {
    return AttachFieldFlag(kTVMFFIFieldFlagBitMaskSEqHashDefRecursive);
  }
  static AttachFieldFlag SEqHashDefNonRecursive() {
    return AttachFieldFlag(kTVMFFIFieldFlagBitMaskSEqHashDefNonRecursive);
  }
  void Apply(details::MemberNotes* notes) const { notes->flags |= flags_; }

 private:
  int32_t flags_;
};

// With false, these leave a field out of printing, of comparison and hashing, or of hashing.
struct repr : AttachFieldFlag {
  explicit repr(bool on) : AttachFieldFlag(on ? 0 : kTVMFFIFieldFlagBitMaskReprOff) {}
};
struct compare : AttachFieldFlag {
  explicit compare(bool on) : AttachFieldFlag(on ? 0 : kTVMFFIFieldFlagBitMaskCompareOff) {}
};
struct hash : AttachFieldFlag {
  explicit hash(bool on) : AttachFieldFlag(on ? 0 : kTVMFFIFieldFlagBitMaskHashOff) {}
};
struct kw_only : AttachFieldFlag {
  explicit kw_only(bool on) : AttachFieldFlag(on ? kTVMFFIFieldFlagBitMaskKwOnly : 0) {}
};

// `def(init<Args...>())` declares a constructor.
template <typename... Args>
struct init {
  constexpr init() = default;
};
// `init(false)` leaves a field out of the generated constructor, or a class without one.
template <>
struct init<> : AttachFieldFlag {
  init() : init(true) {}
  explicit init(bool on) : AttachFieldFlag(on ? 0 : kTVMFFIFieldFlagBitMaskInitOff) {}
};
init(bool) -> init<>;

class DefaultValue : public InfoTrait {
 public:
  explicit DefaultValue(Any value) : value_(std::move(value)) {}
  void Apply(details::MemberNotes* notes) const {
    notes->flags |= kTVMFFIFieldFlagBitMaskHasDefault;
    notes->default_value = &details::RawOf(value_);
  }

 private:
  Any value_;
};
using default_value = DefaultValue;

// The function is called for each new object, so that they share no mutable default.
class DefaultFactory : public DefaultValue {
 public:
  explicit DefaultFactory(Function factory) : DefaultValue(std::move(factory)) {}
  void Apply(details::MemberNotes* notes) const {
    DefaultValue::Apply(notes);
    notes->flags |= kTVMFFIFieldFlagBitMaskDefaultFromFactory;
  }
};
using default_factory = DefaultFactory;

// More keys for the JSON metadata of a field, a method or a global function.
class Metadata : public InfoTrait {
 public:
  struct Entry {
    String key;
    Any value;
  };
  TVM_FFI_COLD Metadata(std::initializer_list<Entry> entries) {
    for (const Entry& entry : entries) {
      json_ = details::Concat(
          {json_, ",", details::QuoteJSON(details::ViewOf(entry.key)), ":", ValueText(entry)});
    }
  }
  void Apply(details::MemberNotes* notes) const { notes->metadata->append(json_); }

 private:
  static std::string ValueText(const Entry& entry) {
    const TVMFFIAny& value = details::RawOf(entry.value);
    if (details::IsOwnedString(value)) return details::QuoteJSON(details::OwnedText(value));
    if (value.type_index == kTVMFFIInt) return details::Concat({details::Decimal(value.v_int64)});
    if (value.type_index == kTVMFFIBool) return details::Concat({value.v_int64 ? "true" : "false"});
    details::Fail("TypeError", {"The metadata `", details::ViewOf(entry.key),
                                "` must be an int, a bool or a string, not `",
                                TypeIndexToTypeKey(value.type_index), "`"});
  }
  std::string json_;
};

}  // namespace reflection
}  // namespace tvm::ffi
#endif  // TVM_FFI_REFLECTION_MEMBER_TRAITS_H_
