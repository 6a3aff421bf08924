// Calls add_one from C++. Usage: load_cpp BUILD_DIR
#include <tvm/ffi/container/tensor.h>
#include <tvm/ffi/error.h>
#include <tvm/ffi/extra/module.h>

#include <cstdint>
#include <iostream>
#include <string>
#include <vector>

namespace ffi = tvm::ffi;

namespace {

std::vector<float> CallAddOne(const std::string& library, std::vector<float> x) {
  ffi::Module module = ffi::Module::LoadFromFile(library);
  ffi::Function add_one = module->GetFunction("add_one").value();

  std::vector<float> y(x.size());
  int64_t size = static_cast<int64_t>(x.size());
  int64_t stride = 1;
  DLTensor input{x.data(), {kDLCPU, 0}, 1, {kDLFloat, 32, 1}, &size, &stride, 0};
  DLTensor output = input;
  output.data = y.data();
  add_one(&input, &output);
  return y;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) {
    std::cerr << "usage: load_cpp BUILD_DIR\n";
    return 2;
  }
  try {
    const std::vector<float> y = CallAddOne(std::string(argv[1]) + "/add_one_cpu.so", {1, 2, 3, 4});
    if (y != std::vector<float>{2, 3, 4, 5}) {
      std::cerr << "add_one gave a wrong result\n";
      return 1;
    }
    std::cout << "C++: [" << y[0] << ", " << y[1] << ", " << y[2] << ", " << y[3] << "]\n";
    return 0;
  } catch (const ffi::Error& error) {
    std::cerr << error.kind() << ": " << error.message() << '\n';
    return 1;
  }
}
