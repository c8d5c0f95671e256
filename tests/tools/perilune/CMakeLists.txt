if(NOT TARGET perilune)
  return()
endif()

foreach(topic IN ITEMS options environment interactive interrupts profiles)
  add_test(NAME command.${topic}
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${topic}.sh $<TARGET_FILE:perilune>)
endforeach()
