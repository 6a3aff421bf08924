cmake_minimum_required(VERSION 3.18)
project(pipeline LANGUAGES CXX)

# Configure with -Dtvm_ffi_DIR="$(python -m tvm_ffi.config --cmakedir)".
find_package(tvm_ffi CONFIG REQUIRED)
find_package(Threads REQUIRED)
# Debian has OpenCV's CMake package only with all of its modules, so look for the three in use.
find_path(OPENCV_INCLUDE_DIR opencv2/core.hpp PATH_SUFFIXES opencv4 REQUIRED)

# Each stage is a library that links no other stage.
function(add_stage name)
  add_library(${name} MODULE ${name}.cc)
  target_include_directories(${name} SYSTEM PRIVATE "${OPENCV_INCLUDE_DIR}")
  target_link_libraries(${name} PRIVATE tvm_ffi::shared Threads::Threads)
  foreach(module IN LISTS ARGN)
    find_library(OPENCV_${module} opencv_${module} REQUIRED)
    target_link_libraries(${name} PRIVATE "${OPENCV_${module}}")
  endforeach()
  set_target_properties(${name} PROPERTIES PREFIX "" SUFFIX ".so" CXX_VISIBILITY_PRESET hidden)
endfunction()

add_stage(decode core imgcodecs)
add_stage(resize core imgproc)
add_stage(to_tensor core)
