quern_library(quern_cloud quern_base)
