add_executable(example-workers workers.cpp)
target_link_libraries(example-workers PRIVATE perilune::vm Threads::Threads)
perilune_thread_test(example.workers example-workers ${CMAKE_CURRENT_BINARY_DIR}/recording)
