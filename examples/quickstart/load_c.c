// Calls add_one through the C ABI alone. Usage: load_c BUILD_DIR
#include <stdio.h>
#include <string.h>
#include <tvm/ffi/c_api.h>

enum { kCount = 4 };

// As in the ABI, the functions below return 0, or non-zero with an error raised on this thread.
static int Raise(const char* kind, const char* message) {
  TVMFFIErrorSetRaisedFromCStr(kind, message);
  return -1;
}

static void PrintRaisedError(void) {
  TVMFFIObjectHandle error = NULL;
  TVMFFIErrorMoveFromRaised(&error);
  if (error == NULL) return;
  // An object's cell follows its header.
  const TVMFFIErrorCell* cell = (const TVMFFIErrorCell*)((char*)error + sizeof(TVMFFIObject));
  fprintf(stderr, "%.*s: %.*s\n", (int)cell->kind.size, cell->kind.data, (int)cell->message.size,
          cell->message.data);
  TVMFFIObjectDecRef(error);
}

// Arguments are borrowed; results are owned.
static void Release(TVMFFIAny* result) {
  if (result->type_index >= kTVMFFIStaticObjectBegin) TVMFFIObjectDecRef(result->v_obj);
}

static int CallGlobal(const char* name, TVMFFIAny* args, int32_t num_args, TVMFFIAny* result) {
  const TVMFFIByteArray key = {name, strlen(name)};
  TVMFFIObjectHandle function = NULL;
  if (TVMFFIFunctionGetGlobal(&key, &function) != 0) return -1;
  if (function == NULL) return Raise("LookupError", name);
  const int status = TVMFFIFunctionCall(function, args, num_args, result);
  TVMFFIObjectDecRef(function);
  return status;
}

static int LoadFunction(const char* library, const char* name, TVMFFIAny* function) {
  TVMFFIAny path = {.type_index = kTVMFFIRawStr, .v_c_str = library};
  TVMFFIAny module = {.type_index = kTVMFFINone};
  int status = CallGlobal("ffi.ModuleLoadFromFile", &path, 1, &module);
  if (status == 0) {
    const TVMFFIAny query_imports = {.type_index = kTVMFFIBool, .v_int64 = 0};
    TVMFFIAny args[] = {module, {.type_index = kTVMFFIRawStr, .v_c_str = name}, query_imports};
    status = CallGlobal("ffi.ModuleGetFunction", args, 3, function);
  }
  if (status == 0 && function->type_index != kTVMFFIFunction) status = Raise("LookupError", name);
  Release(&module);  // The function keeps its library loaded.
  return status;
}

static int CallAddOne(TVMFFIObjectHandle add_one) {
  float x[kCount] = {1, 2, 3, 4};
  float y[kCount] = {0};
  int64_t size = kCount;
  int64_t stride = 1;
  DLTensor input = {x, {kDLCPU, 0}, 1, {kDLFloat, 32, 1}, &size, &stride, 0};
  DLTensor output = input;
  output.data = y;

  TVMFFIAny args[] = {{.type_index = kTVMFFIDLTensorPtr, .v_ptr = &input},
                      {.type_index = kTVMFFIDLTensorPtr, .v_ptr = &output}};
  TVMFFIAny result = {.type_index = kTVMFFINone};
  const int status = TVMFFIFunctionCall(add_one, args, 2, &result);
  Release(&result);
  if (status != 0) return status;

  for (int i = 0; i < kCount; ++i) {
    if (y[i] != x[i] + 1) return Raise("AssertionError", "add_one gave a wrong result");
  }
  printf("C: [%g, %g, %g, %g]\n", y[0], y[1], y[2], y[3]);
  return 0;
}

int main(int argc, char** argv) {
  if (argc != 2) {
    fputs("usage: load_c BUILD_DIR\n", stderr);
    return 2;
  }
  char library[4096];
  if (snprintf(library, sizeof(library), "%s/add_one_cpu.so", argv[1]) >= (int)sizeof(library)) {
    fputs("the build folder's path is too long\n", stderr);
    return 2;
  }

  TVMFFIAny add_one = {.type_index = kTVMFFINone};
  int status = LoadFunction(library, "add_one", &add_one);
  if (status == 0) status = CallAddOne(add_one.v_obj);
  if (status != 0) PrintRaisedError();
  Release(&add_one);
  return status == 0 ? 0 : 1;
}
