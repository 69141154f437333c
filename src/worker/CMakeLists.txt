add_library(quern_protocol STATIC frame.cc)
target_link_libraries(quern_protocol PUBLIC quern_shuffle)

add_executable(quern-worker batch_server.cc main.cc prepared_query.cc result_piece.cc watchdog.cc worker.cc)
target_link_libraries(quern-worker PRIVATE quern_protocol quern_script quern_optimize
  quern_files quern_mine quern_behavior quern_stream)
add_dependencies(programs quern-worker)
