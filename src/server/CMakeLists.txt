find_package(OpenSSL REQUIRED)
find_package(ZLIB REQUIRED)

quern_library(quern_server quern_query quern_plan quern_formats quern_ingest quern_mine absl::strings OpenSSL::SSL ZLIB::ZLIB)
set_source_files_properties(http_server.cc PROPERTIES COMPILE_OPTIONS -O1)
