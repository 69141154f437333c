quern_library(quern_mine quern_exec)
