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
