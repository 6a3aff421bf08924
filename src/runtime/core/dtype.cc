// The names of element types.
#include <tvm/ffi/dtype.h>

#include "runtime/core/common.h"

namespace ferrule {
namespace {

struct Family {
  std::string_view name;
  DLDataTypeCode code;
  uint8_t bits;  // The default or, from kDLFloat8_e3m4 on, the only width.
};

// In order of code.
constexpr Family kFamilies[] = {
    {"int", kDLInt, 32},
    {"uint", kDLUInt, 32},
    {"float", kDLFloat, 32},
    {"handle", kDLOpaqueHandle, 64},
    {"bfloat", kDLBfloat, 16},
    {"complex", kDLComplex, 64},
    {"bool", kDLBool, 8},
    {"float8_e3m4", kDLFloat8_e3m4, 8},
    {"float8_e4m3", kDLFloat8_e4m3, 8},
    {"float8_e4m3b11fnuz", kDLFloat8_e4m3b11fnuz, 8},
    {"float8_e4m3fn", kDLFloat8_e4m3fn, 8},
    {"float8_e4m3fnuz", kDLFloat8_e4m3fnuz, 8},
    {"float8_e5m2", kDLFloat8_e5m2, 8},
    {"float8_e5m2fnuz", kDLFloat8_e5m2fnuz, 8},
    {"float8_e8m0fnu", kDLFloat8_e8m0fnu, 8},
    {"float6_e2m3fn", kDLFloat6_e2m3fn, 6},
    {"float6_e3m2fn", kDLFloat6_e3m2fn, 6},
    {"float4_e2m1fn", kDLFloat4_e2m1fn, 4},
};

// Lanes are read as signed: a negative count is a scalable vector's.
constexpr int kMaxLanes = INT16_MAX;

bool HasFixedWidth(int code) { return code >= kDLFloat8_e3m4 && code <= kDLFloat4_e2m1fn; }
bool StartsWithDigit(std::string_view text) {
  return !text.empty() && text[0] >= '0' && text[0] <= '9';
}

bool Consume(std::string_view* text, std::string_view prefix) {
  if (text->substr(0, prefix.size()) != prefix) return false;
  text->remove_prefix(prefix.size());
  return true;
}

// A decimal from 1 to `limit`, or 0.
int ConsumeCount(std::string_view* text, int limit) {
  int value = 0;
  for (; StartsWithDigit(*text); text->remove_prefix(1)) {
    value = value * 10 + (text->front() - '0');
    if (value > limit) return 0;
  }
  return value;
}

// What follows the family's name: the bits, then the lanes.
bool ParseSizes(std::string_view text, DLDataType* dtype) {
  if (!HasFixedWidth(dtype->code) && StartsWithDigit(text)) {
    dtype->bits = static_cast<uint8_t>(ConsumeCount(&text, UINT8_MAX));
  }
  if (!HasFixedWidth(dtype->code) && Consume(&text, "xvscalex")) {
    dtype->lanes = static_cast<uint16_t>(-ConsumeCount(&text, kMaxLanes));
  } else if (Consume(&text, "x") || (dtype->code == kDLFloat4_e2m1fn && Consume(&text, "_x"))) {
    dtype->lanes = static_cast<uint16_t>(ConsumeCount(&text, kMaxLanes));
  }
  return text.empty() && dtype->bits != 0 && dtype->lanes != 0;
}

Any AskClient(const char* function, const Any& question) {
  if (const auto answer = Function::GetGlobal(function)) return (*answer)(question);
  Fail("ValueError", {"A custom dtype needs the global function ", function});
}

bool Parse(std::string_view text, DLDataType* dtype) {
  if (text.empty() || text == "void") {
    *dtype = {kDLOpaqueHandle, 0, 0};
    return true;
  }
  // Names are prefixes of one another, but at most one leaves a rest that parses.
  for (const Family& family : kFamilies) {
    std::string_view rest = text;
    *dtype = {static_cast<uint8_t>(family.code), family.bits, 1};
    if (Consume(&rest, family.name) && ParseSizes(rest, dtype)) return true;
  }
  constexpr std::pair<std::string_view, std::string_view> kShortForms[] = {
      {"i", "int"}, {"u", "uint"}, {"f", "float"}, {"bf", "bfloat"}, {"fp", "float"}};
  for (const auto& [brief, full] : kShortForms) {
    std::string_view rest = text;
    if (!Consume(&rest, brief) || !StartsWithDigit(rest)) continue;
    return Parse(Concat({full, rest}), dtype) && (brief != "fp" || HasFixedWidth(dtype->code));
  }
  if (text.find(']') == text.npos || !Consume(&text, "custom[")) return false;
  const std::string_view name = text.substr(0, text.find(']'));
  *dtype = {AskClient("dtype.get_custom_type_code", String(ToByteArray(name))).cast<uint8_t>(), 32,
            1};
  return dtype->code >= kDLExtCustomBegin && ParseSizes(text.substr(name.size() + 1), dtype);
}

std::string Print(DLDataType dtype) {
  if (dtype.code == kDLOpaqueHandle) return dtype.bits == 0 && dtype.lanes == 0 ? "" : "handle";
  std::string text;
  if (dtype.code >= kDLExtCustomBegin) {
    text =
        "custom[" + AskClient("dtype.get_custom_type_name", dtype.code).cast<std::string>() + "]";
  } else if (dtype.code < std::size(kFamilies)) {
    text = kFamilies[dtype.code].name;
  } else {
    Fail("ValueError", {"unknown dtype code ", Decimal(dtype.code)});
  }
  const bool implied = HasFixedWidth(dtype.code) || (dtype.code == kDLBool && dtype.bits == 8) ||
                       (dtype.code >= kDLExtCustomBegin && dtype.bits == 32);
  if (!implied) text += Decimal(dtype.bits);
  const auto lanes = static_cast<int16_t>(dtype.lanes);
  if (lanes > 1) text += Concat({"x", Decimal(lanes)});
  if (lanes < 0) text += Concat({"xvscalex", Decimal(-lanes)});
  return text;
}

}  // namespace

extern "C" {

TVM_FFI_DLL int TVMFFIDataTypeFromString(const TVMFFIByteArray* text, DLDataType* out) {
  return Guard([&] {
    const std::string_view name = ToStringView(*text);
    RefuseNul(name, "unknown dtype: the name");
    if (!Parse(name, out)) Fail("ValueError", {"unknown dtype `", name, "`"});
  });
}

TVM_FFI_DLL int TVMFFIDataTypeToString(const DLDataType* dtype, TVMFFIAny* out) {
  return Guard([&] { *out = NewHeapText(kTVMFFIStr, Print(*dtype)); });
}

}  // extern "C"
}  // namespace ferrule
