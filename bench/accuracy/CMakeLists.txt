# Only that it runs: its figures need a quiet machine.
add_test(NAME bench.accuracy COMMAND perilune ${CMAKE_CURRENT_SOURCE_DIR}/run.lua 1 0.01 blocking)
