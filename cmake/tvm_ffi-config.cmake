# find_package(tvm_ffi CONFIG) gives the targets tvm_ffi::header and tvm_ffi::shared.
get_filename_component(tvm_ffi_ROOT_DIR "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
set(tvm_ffi_INCLUDE_DIR "${tvm_ffi_ROOT_DIR}/include")
set(tvm_ffi_DLPACK_INCLUDE_DIR "${tvm_ffi_INCLUDE_DIR}")
set(tvm_ffi_LIB_FILES
  "${tvm_ffi_ROOT_DIR}/lib/${CMAKE_SHARED_LIBRARY_PREFIX}tvm_ffi${CMAKE_SHARED_LIBRARY_SUFFIX}")

if(NOT TARGET tvm_ffi::header)
  add_library(tvm_ffi::header INTERFACE IMPORTED)
  add_library(tvm_ffi::shared SHARED IMPORTED)
  set_target_properties(tvm_ffi::shared PROPERTIES IMPORTED_LOCATION "${tvm_ffi_LIB_FILES}")
  set_target_properties(tvm_ffi::header tvm_ffi::shared PROPERTIES
    INTERFACE_INCLUDE_DIRECTORIES "${tvm_ffi_INCLUDE_DIR}")
  # A project in C alone has no compiler that could be asked for C++17.
  if(CMAKE_CXX_COMPILER_LOADED)
    set_target_properties(tvm_ffi::header tvm_ffi::shared PROPERTIES
      INTERFACE_COMPILE_FEATURES cxx_std_17)
  endif()
endif()
