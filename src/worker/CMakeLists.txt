add_library(quern_protocol STATIC frame.cc)
target_link_libraries(quern_protocol PUBLIC quern_base)

add_executable(quern-worker main.cc prepared_query.cc watchdog.cc worker.cc)
target_link_libraries(quern-worker PRIVATE quern_protocol quern_script quern_optimize)
add_dependencies(programs quern-worker)
