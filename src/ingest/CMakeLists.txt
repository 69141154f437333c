find_package(CURL REQUIRED)
find_package(OpenSSL REQUIRED)

quern_library(quern_ingest quern_store quern_formats absl::time CURL::libcurl OpenSSL::Crypto)
