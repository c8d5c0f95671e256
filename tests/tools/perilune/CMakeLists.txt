foreach(topic IN ITEMS options environment interactive interrupts profiles)
  add_test(NAME command.${topic}
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${topic}.sh $<TARGET_FILE:perilune>)
endforeach()

# Sanitizers reserve far more address space than the limit.
if(NOT PERILUNE_SANITIZE)
  add_test(NAME command.memory_limit
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/memory_limit.sh $<TARGET_FILE:perilune>)
endif()
