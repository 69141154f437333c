quern_library(quern_plan quern_base)
