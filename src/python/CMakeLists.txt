find_package(Python 3.9 REQUIRED COMPONENTS Interpreter Development.Module)

file(GLOB_RECURSE extension_sources CONFIGURE_DEPENDS *.cc)
Python_add_library(_core MODULE WITH_SOABI ${extension_sources})
ferrule_internal_target(_core)
target_link_libraries(_core PRIVATE tvm_ffi_shared Threads::Threads ${CMAKE_DL_LIBS})
# CPython's macros read objects through their base struct.
target_compile_options(_core PRIVATE -fno-strict-aliasing)
set_target_properties(_core PROPERTIES INSTALL_RPATH "$ORIGIN/lib")

# The path of a call crosses several files, so they are optimised as one.
include(CheckIPOSupported)
check_ipo_supported(RESULT ipo_supported LANGUAGES CXX)
set_target_properties(_core PROPERTIES INTERPROCEDURAL_OPTIMIZATION_RELEASE ${ipo_supported})

install(TARGETS _core LIBRARY DESTINATION .)
