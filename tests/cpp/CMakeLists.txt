find_package(GTest CONFIG QUIET)
if(NOT GTest_FOUND)
  include(FetchContent)
  set(INSTALL_GTEST OFF)
  set(BUILD_GMOCK OFF)
  FetchContent_Declare(googletest
    GIT_REPOSITORY https://github.com/google/googletest.git
    GIT_TAG v1.15.2
    GIT_SHALLOW ON)
  FetchContent_MakeAvailable(googletest)
endif()

# One program per subject: the registries are global, so tests of one must not meet another's.
file(GLOB test_sources CONFIGURE_DEPENDS *_test.cc)
foreach(source IN LISTS test_sources)
  get_filename_component(name "${source}" NAME_WE)
  add_executable(${name} "${source}")
  ferrule_warnings(${name})
  target_link_libraries(${name} PRIVATE tvm_ffi::shared GTest::gtest_main Threads::Threads)
  add_test(NAME ${name} COMMAND ${name})
endforeach()

target_sources(layout_test PRIVATE layout/c11.c)
set_target_properties(layout_test PROPERTIES C_STANDARD 11 C_STANDARD_REQUIRED ON C_EXTENSIONS OFF)

# The libraries that library_test loads.
file(GLOB library_sources CONFIGURE_DEPENDS libraries/*.cc)
foreach(source IN LISTS library_sources)
  get_filename_component(name "${source}" NAME_WE)
  add_library(${name}_library MODULE "${source}")
  ferrule_warnings(${name}_library)
  target_link_libraries(${name}_library PRIVATE tvm_ffi::shared)
  set_target_properties(${name}_library PROPERTIES
    OUTPUT_NAME ${name} PREFIX "" SUFFIX .so CXX_VISIBILITY_PRESET hidden)
  add_dependencies(library_test ${name}_library)
endforeach()
target_compile_definitions(library_test PRIVATE "LIBRARY_DIR=\"${CMAKE_CURRENT_BINARY_DIR}\"")
