find_package(hwy REQUIRED)
find_package(zstd REQUIRED)
find_path(XXHASH_INCLUDE xxhash.h REQUIRED)

quern_library(quern_store quern_cloud quern_shuffle hwy::hwy hwy::hwy_contrib zstd::libzstd_shared)
target_include_directories(quern_store SYSTEM PRIVATE ${XXHASH_INCLUDE})
# xxHash does not compile with -Og.
set_source_files_properties(hash.cc PROPERTIES COMPILE_OPTIONS -O2)
set_source_files_properties(hash_avx2.cc PROPERTIES COMPILE_OPTIONS "-O2;-mavx2")
