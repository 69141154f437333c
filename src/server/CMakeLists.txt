find_package(OpenSSL REQUIRED)
find_package(ZLIB REQUIRED)

quern_library(quern_server quern_query quern_plan quern_formats quern_ingest quern_mine absl::strings OpenSSL::SSL ZLIB::ZLIB)
set_source_files_properties(http_server.cc PROPERTIES COMPILE_OPTIONS -O1)

# The web console, which the server reads from beside its program.
set(web ${PROJECT_SOURCE_DIR}/web)
set(console ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/quern-console)
file(GLOB_RECURSE console_sources CONFIGURE_DEPENDS
  ${web}/src/* ${web}/static/* ${web}/examples/* ${PROJECT_SOURCE_DIR}/examples/*.js)
file(GLOB console_scripts CONFIGURE_DEPENDS ${web}/*.js ${web}/*.json)
add_custom_command(
  OUTPUT ${console}/app.js
  COMMAND node ${web}/build.js ${console}
  DEPENDS ${console_sources} ${console_scripts} ${PROJECT_SOURCE_DIR}/quern.d.ts)
add_custom_target(quern-console-files DEPENDS ${console}/app.js)
add_dependencies(programs quern-console-files)
