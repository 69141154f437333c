quern_library(quern_behavior quern_exec absl::strings)
