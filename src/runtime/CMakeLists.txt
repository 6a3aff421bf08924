file(GLOB_RECURSE runtime_sources CONFIGURE_DEPENDS *.cc)
add_library(tvm_ffi_shared SHARED ${runtime_sources})
add_library(tvm_ffi::shared ALIAS tvm_ffi_shared)
ferrule_internal_target(tvm_ffi_shared)
target_compile_definitions(tvm_ffi_shared PRIVATE TVM_FFI_EXPORTS)
target_link_libraries(tvm_ffi_shared PUBLIC tvm_ffi_header PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
target_link_options(tvm_ffi_shared PRIVATE
  "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map"
  "LINKER:-Bsymbolic-functions"
  "LINKER:-z,nodelete")
set_target_properties(tvm_ffi_shared PROPERTIES
  OUTPUT_NAME tvm_ffi
  LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib"
  LINK_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")

# With the toolchain's static libbacktrace, backtraces name every function and give source lines.
execute_process(COMMAND "${CMAKE_CXX_COMPILER}" -print-file-name=libbacktrace.a
  OUTPUT_VARIABLE libbacktrace OUTPUT_STRIP_TRAILING_WHITESPACE)
include(CheckIncludeFileCXX)
check_include_file_cxx(backtrace.h FERRULE_HAVE_BACKTRACE_H)
if(FERRULE_HAVE_BACKTRACE_H AND IS_ABSOLUTE "${libbacktrace}")
  target_compile_definitions(tvm_ffi_shared PRIVATE FERRULE_HAVE_LIBBACKTRACE=1)
  target_link_libraries(tvm_ffi_shared PRIVATE "${libbacktrace}")
  target_link_options(tvm_ffi_shared PRIVATE "LINKER:--wrap=dl_iterate_phdr")
endif()

install(TARGETS tvm_ffi_shared LIBRARY DESTINATION lib)
