find_path(V8_INCLUDE v8.h PATH_SUFFIXES node REQUIRED)
find_library(NODE_LIBRARY libnode.so.137 REQUIRED)
set(modules ${PROJECT_SOURCE_DIR}/node_modules)

file(GLOB runtime_sources CONFIGURE_DEPENDS runtime/*.ts)
add_custom_command(
  OUTPUT runtime.js
  COMMAND ${modules}/.bin/esbuild ${CMAKE_CURRENT_SOURCE_DIR}/runtime/index.ts --bundle
          --format=iife --global-name=bundle --target=es2023 --log-level=warning
          --outfile=${CMAKE_CURRENT_BINARY_DIR}/runtime.js
  DEPENDS ${runtime_sources})

# The assembler reads these two files into the program.
set(runtime ${CMAKE_CURRENT_BINARY_DIR}/runtime.js)
set(underscore ${modules}/underscore/underscore-umd-min.js)
set_source_files_properties(embedded.cc PROPERTIES
  COMPILE_DEFINITIONS "RUNTIME_FILE=\"${runtime}\";UNDERSCORE_FILE=\"${underscore}\""
  OBJECT_DEPENDS "${runtime};${underscore}")

quern_library(quern_script quern_exec ${NODE_LIBRARY})
target_include_directories(quern_script SYSTEM PRIVATE ${V8_INCLUDE})
