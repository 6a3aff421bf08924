#include "c_abi_pins.h"

// Calls a function as a C client does: `function(value)`, or -1 if it fails.
int64_t CallFromC(TVMFFIObjectHandle function, int64_t value) {
  TVMFFIAny argument = {.type_index = kTVMFFIInt, .v_int64 = value};
  TVMFFIAny result = {.type_index = kTVMFFINone};
  return TVMFFIFunctionCall(function, &argument, 1, &result) == 0 ? result.v_int64 : -1;
}
