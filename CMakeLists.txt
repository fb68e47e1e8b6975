cmake_minimum_required(VERSION 3.25)
project(fanjoin VERSION 0.1.0 LANGUAGES C CXX)

option(FANJOIN_TESTS "Build the tests and the benchmark's programs" OFF)
set(FANJOIN_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
if(FANJOIN_SANITIZE)
  add_compile_options(-O1 -g1 -fsanitize=${FANJOIN_SANITIZE} -fno-sanitize-recover=all
                      -fno-sanitize=pointer-overflow)  # RapidJSON 1.1 adds to a null pointer.
  add_link_options(-fsanitize=${FANJOIN_SANITIZE})
endif()
if(FANJOIN_SANITIZE STREQUAL thread)
  # Told of TSan, Protobuf's headers lay out maps otherwise than Debian's library does.
  add_compile_options(-U__SANITIZE_THREAD__ -D_GLIBCXX_TSAN=1)
endif()

include(cmake/dependencies.cmake)
include(cmake/generated.cmake)

# Designated initializers leave members out on purpose, g++ 12 sees overlaps that are not there, and
# Asio has fences that TSan does not model.
add_compile_options(-Wall -Wextra -Werror -Wno-missing-field-initializers
                    "$<$<CXX_COMPILER_ID:GNU>:-Wno-restrict;-Wno-tsan>")

# A library of all the sources under a folder.
function(fanjoin_library folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cc)
  add_library(${folder} STATIC ${sources})
  target_link_libraries(${folder} PUBLIC ${ARGN})
endfunction()

fanjoin_library(common generated third_party)
fanjoin_library(worker common)
fanjoin_library(coordinator common)

# Nearly all of a run's time is spent in these.
set_source_files_properties(common/document/measure.cc common/table/stretch.cc
  worker/slice_writer.cc PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)

file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.cc)
add_executable(fanjoin ${cli_sources})
target_link_libraries(fanjoin PRIVATE coordinator worker CLI11::CLI11)
if(NOT FANJOIN_SANITIZE)
  # Loading frees many small blocks and then takes large ones. glibc cannot reuse the one for the
  # other, and peaks up to half as high again.
  find_library(MIMALLOC_LIBRARY mimalloc REQUIRED)
  target_link_libraries(fanjoin PRIVATE ${MIMALLOC_LIBRARY})
  set_source_files_properties(cli/process.cc PROPERTIES COMPILE_DEFINITIONS FANJOIN_MIMALLOC)
endif()

include(cmake/package.cmake)

if(FANJOIN_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
