find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)

# One program holds every C++ test. Each folder of unit/ tests the folder of src/ with its name.
quern_sources(sources ${CMAKE_CURRENT_SOURCE_DIR})
list(FILTER sources EXCLUDE REGEX "/fuzz/parsers/")
add_executable(quern-tests EXCLUDE_FROM_ALL ${sources})
target_include_directories(quern-tests PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_options(quern-tests PRIVATE -O0)
target_compile_definitions(quern-tests PRIVATE QUERN_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(quern-tests PRIVATE GTest::gmock GTest::gtest rapidcheck)

foreach(layer base plan store shuffle formats ingest files mine behavior stream optimize query cli)
  if(TARGET quern_${layer})
    target_link_libraries(quern-tests PRIVATE quern_${layer})
  endif()
endforeach()

add_subdirectory(fuzz/parsers)
