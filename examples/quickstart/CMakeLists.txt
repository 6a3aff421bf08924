cmake_minimum_required(VERSION 3.18)
project(quickstart LANGUAGES C CXX)

# Configure with -Dtvm_ffi_DIR="$(python -m tvm_ffi.config --cmakedir)".
find_package(tvm_ffi CONFIG REQUIRED)

# A kernel library links neither Python nor any framework.
function(add_kernel_library name source)
  add_library(${name} MODULE ${source})
  target_link_libraries(${name} PRIVATE tvm_ffi::header tvm_ffi::shared)
  set_target_properties(${name} PROPERTIES PREFIX "" SUFFIX ".so")
endfunction()

add_kernel_library(add_one_cpu add_one_cpu.cc)

include(CheckLanguage)
check_language(CUDA)
if(CMAKE_CUDA_COMPILER)
  enable_language(CUDA)
  add_kernel_library(add_one_cuda add_one_cuda.cu)
  target_compile_features(add_one_cuda PRIVATE cuda_std_17)
else()
  message(STATUS "No CUDA compiler found: leaving out add_one_cuda")
endif()

add_executable(load_cpp load_cpp.cc)
target_link_libraries(load_cpp PRIVATE tvm_ffi::header tvm_ffi::shared)

add_executable(load_c load_c.c)
target_link_libraries(load_c PRIVATE tvm_ffi::header tvm_ffi::shared)
set_target_properties(load_c PROPERTIES C_STANDARD 11 C_STANDARD_REQUIRED ON C_EXTENSIONS OFF)
