quern_library(quern_base fmt::fmt simdjson::simdjson Threads::Threads ${CMAKE_DL_LIBS})
# Otherwise the layout of its parser depends on whether a file is compiled with optimisation.
target_compile_definitions(quern_base PUBLIC SIMDJSON_DEVELOPMENT_CHECKS=0)
