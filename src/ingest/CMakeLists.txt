find_package(CURL REQUIRED)
find_package(OpenSSL REQUIRED)

quern_library(quern_ingest quern_store quern_formats absl::time CURL::libcurl OpenSSL::Crypto)

# Not every machine has time zone data of its own.
find_path(ZONEINFO Asia/Tokyo PATH_SUFFIXES share/zoneinfo REQUIRED)
set_source_files_properties(time_zone.cc PROPERTIES COMPILE_DEFINITIONS QUERN_ZONEINFO="${ZONEINFO}")
