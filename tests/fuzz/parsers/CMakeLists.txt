# See `./dev fuzz`. Of the engine, it needs only the file that reads blocks.
quern_sources(sources ${CMAKE_CURRENT_SOURCE_DIR})
add_executable(quern-fuzz EXCLUDE_FROM_ALL ${sources} ../../unit/store/fake_disk.cc
  ${PROJECT_SOURCE_DIR}/src/exec/columns/column_store.cc)
target_include_directories(quern-fuzz PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_compile_definitions(quern-fuzz PRIVATE QUERN_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(quern-fuzz PRIVATE quern_ingest quern_plan absl::flat_hash_map)
target_link_options(quern-fuzz PRIVATE LINKER:--gc-sections)
