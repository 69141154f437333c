cmake_minimum_required(VERSION 3.28)
project(quern VERSION 0.1.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/bin)
# Where the libraries are when the programs are sent to a cluster.
set(CMAKE_BUILD_RPATH $ORIGIN/lib)
# Every shared library that a program names costs start-up time.
add_link_options(LINKER:--as-needed)

find_package(absl REQUIRED)
find_package(fmt REQUIRED)
find_package(simdjson REQUIRED)
find_package(Threads REQUIRED)

# The C++ files in and below `folder`.
function(quern_sources out folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cc)
  set(${out} ${sources} PARENT_SCOPE)
endfunction()

# Makes the current folder a library that links the arguments after its name.
function(quern_library name)
  quern_sources(sources ${CMAKE_CURRENT_SOURCE_DIR})
  list(FILTER sources EXCLUDE REGEX "/main\\.cc$")
  add_library(${name} STATIC ${sources})
  target_include_directories(${name} PUBLIC ${PROJECT_SOURCE_DIR}/src)
  target_compile_options(${name} PUBLIC -Wall -Wextra -Werror -Wno-missing-field-initializers)
  target_link_libraries(${name} PUBLIC ${ARGN})
endfunction()

# What users run. Each folder adds its programs. All that they put in bin/ is shipped together.
add_custom_target(programs)

# Not every machine has time zones and certificate authorities of its own.
find_path(ZONEINFO Asia/Tokyo PATH_SUFFIXES share/zoneinfo REQUIRED)
find_file(CERTIFICATES cacert.pem PATH_SUFFIXES ssl REQUIRED)
file(MAKE_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
file(CREATE_LINK ${ZONEINFO} ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/quern-zoneinfo SYMBOLIC)
file(CREATE_LINK ${CERTIFICATES} ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/quern-cacert.pem SYMBOLIC)

file(GLOB layers CONFIGURE_DEPENDS src/*/CMakeLists.txt)
foreach(layer ${layers})
  cmake_path(GET layer PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
add_subdirectory(spark)
add_subdirectory(tests)
