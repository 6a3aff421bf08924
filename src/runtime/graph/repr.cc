// Prints a value in the style of Python.
#include <tvm/ffi/container/tensor.h>
#include <tvm/ffi/extra/dataclass.h>

#include <cinttypes>
#include <cstdio>
#include <forward_list>

#include "runtime/core/big_int.h"
#include "runtime/graph/hooks.h"
#include "runtime/graph/node_map.h"
#include "runtime/graph/walker.h"

namespace ferrule {
namespace {

template <typename Number>
void AppendFormatted(std::string* out, const char* format, Number number) {
  char text[32];
  out->append(text, std::snprintf(text, sizeof(text), format, number));
}

// The length of the UTF-8 sequence of several bytes that starts `text`, or 0 if there is none.
size_t DecodeWide(std::string_view text, uint32_t* code) {
  const auto lead = static_cast<uint8_t>(text[0]);
  const size_t length = lead >= 0xF8   ? 0
                        : lead >= 0xF0 ? 4
                        : lead >= 0xE0 ? 3
                        : lead >= 0xC0 ? 2
                                       : 0;
  if (length == 0 || length > text.size()) return 0;
  *code = lead & (0x7F >> length);
  for (const char next : text.substr(1, length - 1)) {
    if ((next & 0xC0) != 0x80) return 0;
    *code = *code << 6 | (next & 0x3F);
  }
  return length;
}

void AppendLiteral(std::string* out, std::string_view text, bool is_bytes) {
  constexpr std::string_view kEscaped = "\"\\\n\r\t";
  out->append(is_bytes ? "b\"" : "\"");
  while (!text.empty()) {
    const auto byte = static_cast<uint8_t>(text[0]);
    uint32_t code = 0;
    const size_t wide = is_bytes ? 0 : DecodeWide(text, &code);
    if (byte >= 0x20 && byte < 0x7F && byte != '"' && byte != '\\') {
      out->push_back(text[0]);
    } else if (wide != 0) {
      AppendFormatted(out, code > 0xFFFF ? "\\U%08x" : "\\u%04x", code);
    } else if (const size_t at = kEscaped.find(text[0]); !is_bytes && at != kEscaped.npos) {
      out->append({'\\', "\"\\nrt"[at]});
    } else {
      AppendFormatted(out, "\\x%02x", uint32_t{byte});
    }
    text.remove_prefix(wide != 0 ? wide : 1);
  }
  out->push_back('"');
}

void AppendExtents(std::string* out, const char* lead, ShapeView extents, const char* tail) {
  out->append(lead);
  for (size_t i = 0; i < extents.size(); ++i) {
    out->append(i == 0 ? "" : ", ").append(std::string_view(Decimal(extents[i])));
  }
  out->append(tail);
}

std::string_view KeyOf(const TVMFFIAny& value) {
  return ToStringView(TVMFFIGetTypeInfo(value.type_index)->type_key);
}

// False for a value that may have children or a hook.
bool AppendAtom(std::string* out, const TVMFFIAny& value) {
  switch (KeyTag(value)) {
    case kTVMFFIInt:
      out->append(std::string_view(Decimal(value.v_int64)));
      return true;
    case kTVMFFIBigInt:
      out->append(IntegerText(value));
      return true;
    case kTVMFFIBool:
      out->append(value.v_int64 != 0 ? "True" : "False");
      return true;
    case kTVMFFIFloat:
      AppendFormatted(out, "%g", value.v_float64);
      return true;
    case kTVMFFIDataType:
      out->append(ViewOf(DLDataTypeToString(value.v_dtype)));
      return true;
    case kTVMFFIDevice:
      out->append(DeviceText(value.v_device));
      return true;
    case kTVMFFIStr:
    case kTVMFFIBytes:
      AppendLiteral(out, OwnedText(value), IsOwnedBytes(value));
      return true;
    case kTVMFFIShape: {
      const TVMFFIShapeCell* shape = TVMFFIShapeGetCellPtr(value.v_obj);
      AppendExtents(out, "Shape(", {shape->data, shape->size}, ")");
      return true;
    }
    case kTVMFFIObject:
      if (value.v_obj != HandleOf(Missing()) && value.v_obj != HandleOf(KeywordMarker())) break;
      out->append(value.v_obj == HandleOf(Missing()) ? "<MISSING>" : "<KWARGS>");
      return true;
    default:
      if (HoldsObject(value)) break;
      out->append(KeyOf(value));
      return true;
  }
  return false;
}

class Printer {
 public:
  struct State {
    size_t start = 0;
    size_t children = 0;
    bool is_shared = false;
  };
  static constexpr int64_t kSkippedFields = kTVMFFIFieldFlagBitMaskReprOff;
  static constexpr bool kVisitsKeys = true;

  std::string Print(const Any& value) && {
    State outer;
    Walk(*this, RawOf(value), outer);
    return std::move(text_);
  }
  void Forget() { printed_.Clear(); }

  Step Enter(const Edge& edge, State& parent, State* opened) {
    static const HookColumn hooks(reflection::type_attr::kRepr);
    AppendSeparator(edge);
    ++parent.children;
    const TVMFFIAny& value = edge.value();
    if (AppendAtom(out_, value)) return Step::kContinue;
    *opened = {out_->size(), 0, edge.IsShared()};
    if (opened->is_shared && AppendRepeat(value)) return Step::kContinue;

    if (hooks.Has(value)) {
      out_->append(ViewOf(hooks.Call({value, resumer_.For(&Printer::Resume)}).cast<String>()));
    } else if (IsSequence(value) || IsTable(value)) {
      out_->push_back(BracketsOf(value)[0]);
      return Step::kDescend;
    } else if (IsTensorIndex(value.type_index)) {
      const DLTensor* tensor = TVMFFITensorGetDLTensorPtr(value.v_obj);
      out_->append(ViewOf(DLDataTypeToString(tensor->dtype)));
      AppendExtents(out_, "[", {tensor->shape, static_cast<size_t>(tensor->ndim)}, "]@");
      out_->append(DeviceText(tensor->device));
      AppendAddress(value);
    } else {
      out_->append(KeyOf(value));
      AppendAddress(value);
      return Step::kDescend;
    }
    return Remember(value, *opened);
  }

  Step Leave(const TVMFFIAny& node, const State& closed, State& /*parent*/) {
    if (IsSequence(node) || IsTable(node)) {
      if (node.type_index == kTVMFFIArray && closed.children == 1) out_->push_back(',');
      out_->push_back(BracketsOf(node)[1]);
      AppendAddress(node);
    } else if (closed.children != 0) {
      out_->push_back(')');
    }
    return Remember(node, closed);
  }

 private:
  // Sharing can double the text at every level. Past this many bytes, repeats print as `...`.
  static constexpr size_t kMaxRepeatedBytes = size_t{1} << 24;

  struct Printed {
    bool is_met = false;
    const std::string* text = nullptr;  // Null while the node is open.
    size_t start = 0;
    size_t size = 0;
  };

  static const char* BracketsOf(const TVMFFIAny& container) {
    return IsTable(container) ? "{}" : container.type_index == kTVMFFIList ? "[]" : "()";
  }
  static bool WantsAddresses() {
    const char* setting = std::getenv("TVM_FFI_REPR_WITH_ADDR");
    return setting != nullptr && std::string_view(setting) == "1";
  }

  void AppendSeparator(const Edge& edge) {
    if (edge.kind == Edge::kField) {
      out_->append(edge.index == 0 ? "(" : ", ").append(ToStringView(edge.field->name)) += '=';
    } else if (edge.index != 0) {
      out_->append(edge.kind == Edge::kValue ? ": " : ", ");
    }
  }
  void AppendAddress(const TVMFFIAny& node) {
    if (with_addresses_) AppendFormatted(out_, "@0x%" PRIx64, node.v_uint64);
  }

  // False the first time that the node is met.
  bool AppendRepeat(const TVMFFIAny& node) {
    Printed& printed = printed_[node.v_obj];
    if (!std::exchange(printed.is_met, true)) return false;
    if (printed.text != nullptr && repeated_bytes_ + printed.size <= kMaxRepeatedBytes) {
      repeated_bytes_ += printed.size;
      out_->append(*printed.text, printed.start, printed.size);
    } else {
      out_->append("...");
      AppendAddress(node);
    }
    return true;
  }
  Step Remember(const TVMFFIAny& node, const State& state) {
    if (state.is_shared)
      printed_[node.v_obj] = {true, out_, state.start, out_->size() - state.start};
    return Step::kContinue;
  }

  String Resume(const Any& value) {
    struct Redirect {
      std::string*& out;
      std::string* before;
      ~Redirect() { out = before; }
    } const redirect{out_, std::exchange(out_, &texts_for_hooks_.emplace_front())};
    State outer;
    Walk(*this, RawOf(value), outer);
    return *out_;
  }

  std::string text_;
  std::forward_list<std::string> texts_for_hooks_;
  std::string* out_ = &text_;
  NodeMap<Printed> printed_;
  size_t repeated_bytes_ = 0;
  bool with_addresses_ = WantsAddresses();
  Resumer<Printer> resumer_{this};
};

}  // namespace

TVM_FFI_STATIC_INIT_BLOCK() { DefineGlobal("ffi.ReprPrint", ReprPrint); }

}  // namespace ferrule

tvm::ffi::String tvm::ffi::ReprPrint(const Any& value) { return ferrule::Printer().Print(value); }
