find_package(hwy REQUIRED)
quern_library(quern_exec quern_plan quern_store quern_shuffle absl::flat_hash_map hwy::hwy hwy::hwy_contrib)
