find_package(LibArchive REQUIRED)
find_library(ICONV iconv REQUIRED)
find_package(hwy REQUIRED)

quern_library(quern_formats quern_base absl::strings hwy::hwy
              ${ICONV} LibArchive::LibArchive)
