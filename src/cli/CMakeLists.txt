find_package(CLI11 REQUIRED)

quern_sources(sources ${CMAKE_CURRENT_SOURCE_DIR})
set(commands ${sources})
list(FILTER commands INCLUDE REGEX "_command\\.cc$")
list(FILTER sources EXCLUDE REGEX "(_command|/main|/tools_main)\\.cc$")

add_library(quern_cli STATIC ${sources})
target_link_libraries(quern_cli PUBLIC quern_query quern_formats quern_ingest PRIVATE CLI11::CLI11)
set_source_files_properties(program.cc PROPERTIES
  COMPILE_DEFINITIONS QUERN_VERSION="${PROJECT_VERSION}" COMPILE_OPTIONS -O1)

# `quern` runs queries on a store, and hands all else to `quern-tools`. See main.cc.
add_executable(quern main.cc)
target_link_libraries(quern PRIVATE quern_cli)

add_executable(quern-tools tools_main.cc ${commands})
target_link_libraries(quern-tools PRIVATE quern_cli quern_server)

add_dependencies(programs quern quern-tools)
