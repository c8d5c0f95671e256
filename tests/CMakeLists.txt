# The command, for scripts that run it. In a cross build they get it with the emulator in front.
set(perilune_command $<TARGET_FILE:perilune>)
if(CMAKE_CROSSCOMPILING_EMULATOR)
  set(perilune_command ${CMAKE_CURRENT_BINARY_DIR}/perilune)
  file(GENERATE OUTPUT ${perilune_command}
    CONTENT "#!/bin/sh\nexec ${CMAKE_CROSSCOMPILING_EMULATOR} -0 \"$0\" $<TARGET_FILE:perilune> \"$@\"\n"
    FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
endif()

perilune_add_subfolders()
