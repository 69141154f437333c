find_package(hwy REQUIRED)

quern_library(quern_mine quern_exec quern_files absl::strings hwy::hwy)
