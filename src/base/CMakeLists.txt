quern_library(quern_base fmt::fmt simdjson::simdjson Threads::Threads)
