foreach(topic IN ITEMS options environment interactive interrupts profiles)
  add_test(NAME command.${topic}
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${topic}.sh $<TARGET_FILE:perilune>)
endforeach()

foreach(topic IN ITEMS descriptors signals)
  perilune_test_needing(command.${topic} TOOLS unshare COMMAND
    ${CMAKE_CURRENT_SOURCE_DIR}/${topic}.sh $<TARGET_FILE:perilune> $<TARGET_FILE_DIR:process_module>)
  perilune_test_threads(command.${topic} perilune process_module stuck_nvml)
endforeach()

# Sanitizers reserve far more address space than the limit.
if(NOT PERILUNE_SANITIZE)
  add_test(NAME command.memory_limit COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/memory_limit.sh
    $<TARGET_FILE:perilune> $<TARGET_FILE_DIR:failing_malloc>)
endif()
