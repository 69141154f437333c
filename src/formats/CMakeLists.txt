find_package(LibArchive REQUIRED)
find_library(ICONV iconv REQUIRED)

quern_library(quern_formats quern_base absl::strings ${ICONV} LibArchive::LibArchive)
