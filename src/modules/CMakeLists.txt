# What the programs load only when they need it. See base/module.h.
find_package(Arrow REQUIRED)
find_package(Parquet REQUIRED)
find_package(AWSSDK REQUIRED COMPONENTS s3)

set_target_properties(quern_base quern_formats PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_compile_options(quern_base PRIVATE -fno-semantic-interposition)
target_compile_options(quern_formats PRIVATE -fno-semantic-interposition)

function(quern_module name)
  file(GLOB sources CONFIGURE_DEPENDS ${name}*.cc)
  add_library(quern-${name} MODULE ${sources})
  set_target_properties(quern-${name} PROPERTIES
    PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
  target_link_libraries(quern-${name} PRIVATE quern_formats ${ARGN})
  target_link_options(quern-${name} PRIVATE LINKER:--exclude-libs,ALL LINKER:--no-undefined)
  add_dependencies(programs quern-${name})
endfunction()

quern_module(unpack)
quern_module(s3 aws-cpp-sdk-s3 aws-cpp-sdk-core AWS::aws-crt-cpp)
quern_module(parquet Arrow::arrow_shared Parquet::parquet_shared)
