# Installs the licence of each library that the build puts into what it makes. PERILUNE_NOTICE_NAME
# says where one is; the defaults are Debian's. A package can't be made without them all.

set(notices)
function(perilune_notice name debian_package)
  set(PERILUNE_NOTICE_${name} /usr/share/doc/${debian_package}/copyright
    CACHE FILEPATH "The licence of ${name}")
  set(file ${PERILUNE_NOTICE_${name}})
  install(FILES ${file} DESTINATION ${CMAKE_INSTALL_DOCDIR}/notices RENAME ${name} OPTIONAL)
  install(FILES ${file} DESTINATION doc/notices RENAME ${name} OPTIONAL ${in_rock})
  set(notices ${notices} ${file} PARENT_SCOPE)
endfunction()

perilune_notice(abseil libabsl-dev)
perilune_notice(boost libboost${Boost_VERSION_MAJOR}.${Boost_VERSION_MINOR}-dev)
perilune_notice(cli11 libcli11-dev)
perilune_notice(dygraphs libjs-dygraphs)
perilune_notice(lua liblua5.4-dev)
perilune_notice(protozero libprotozero-dev)
if(PERILUNE_PORTABLE)
  perilune_notice(cpp-httplib libcpp-httplib-dev)
  perilune_notice(gcc-runtime libstdc++6)
  perilune_notice(mimalloc libmimalloc-dev)
  perilune_notice(zlib zlib1g-dev)
endif()
