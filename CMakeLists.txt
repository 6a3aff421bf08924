cmake_minimum_required(VERSION 3.18...4.0)
project(ferrule LANGUAGES C CXX)

option(FERRULE_PYTHON "Build the Python extension" OFF)
option(FERRULE_TESTS "Build the C++ tests" OFF)
option(FERRULE_WERROR "Treat warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
find_package(Threads REQUIRED)

add_library(tvm_ffi_header INTERFACE)
add_library(tvm_ffi::header ALIAS tvm_ffi_header)
target_include_directories(tvm_ffi_header INTERFACE "${PROJECT_SOURCE_DIR}/include")
target_compile_features(tvm_ffi_header INTERFACE cxx_std_17)

function(ferrule_warnings target)
  target_compile_options(${target} PRIVATE -Wall -Wextra $<$<BOOL:${FERRULE_WERROR}>:-Werror>)
endfunction()

# The settings of the runtime and the extension.
function(ferrule_internal_target target)
  ferrule_warnings(${target})
  target_include_directories(${target} PRIVATE "${PROJECT_SOURCE_DIR}/src")
  target_compile_options(${target} PRIVATE -fno-plt "-ffile-prefix-map=${PROJECT_SOURCE_DIR}/=")
  set_target_properties(${target} PROPERTIES
    CXX_VISIBILITY_PRESET hidden
    VISIBILITY_INLINES_HIDDEN ON)
endfunction()

add_subdirectory(src/runtime)
if(FERRULE_PYTHON)
  add_subdirectory(src/python)
endif()
if(FERRULE_TESTS)
  enable_testing()
  add_subdirectory(tests/cpp)
endif()

install(DIRECTORY include/ DESTINATION include)
install(DIRECTORY cmake/ DESTINATION share/cmake/tvm_ffi)
