add_library(quern_protocol STATIC frame.cc)
target_link_libraries(quern_protocol PUBLIC quern_base)
