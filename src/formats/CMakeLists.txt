find_package(LibArchive REQUIRED)
find_library(ICONV iconv REQUIRED)
find_package(hwy REQUIRED)
find_library(ZLIB_NG z-ng REQUIRED)

quern_library(quern_formats quern_base absl::strings hwy::hwy
              ${ICONV} ${ZLIB_NG} LibArchive::LibArchive)
