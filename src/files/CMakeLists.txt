quern_library(quern_files quern_exec)
