# The static programs. They name archives and not targets, since each of our targets brings shared
# libraries with it.
set(CANARY_DOWNLOADS ${PROJECT_BINARY_DIR}/lib/egress-canary)
install(DIRECTORY ${CANARY_DOWNLOADS} DESTINATION lib USE_SOURCE_PERMISSIONS OPTIONAL)

# canary_link_statically(TARGET NAME...): each NAME is a library of ours, or else of the system's.
function(canary_link_statically target)
  foreach(name IN LISTS ARGN)
    if(TARGET ${name})
      add_dependencies(${target} ${name})
      target_link_libraries(${target} PRIVATE $<TARGET_FILE:${name}>)
    else()
      find_library(STATIC_${name} lib${name}.a REQUIRED)
      target_link_libraries(${target} PRIVATE ${STATIC_${name}})
    endif()
  endforeach()
  if(NOT CANARY_SANITIZE)
    target_link_options(${target} PRIVATE -static -s -Wl,--gc-sections)
    # Or each forked process would sort the unwinding tables at its first throw. The linker sorts
    # them instead, and the start-up code finds no function to register the unsorted ones with.
    target_link_options(${target} PRIVATE
                        LINKER:--eh-frame-hdr,--wrap=__register_frame_info,--wrap=__deregister_frame_info)
  endif()
endfunction()

# canary_offer(TARGET PROGRAM [COMPRESSED]): a server of this build offers it as PROGRAM-linux-ARCH.
function(canary_offer target program)
  set(name ${program}-linux-${CMAKE_SYSTEM_PROCESSOR})
  file(MAKE_DIRECTORY ${CANARY_DOWNLOADS})
  if(COMPRESSED IN_LIST ARGN AND CANARY_SANITIZE)
    set(compress COMMAND gzip --no-name < ${name} > ${name}.gz)
  elseif(COMPRESSED IN_LIST ARGN)
    # Zopfli's gzip is 3% smaller. With g++ 14, the probe needs that to fit in a command's arguments.
    find_program(ZOPFLI zopfli REQUIRED)
    set(compress COMMAND ${ZOPFLI} --i1 ${name})
  endif()
  add_custom_command(
    OUTPUT ${CANARY_DOWNLOADS}/${name}.sha256
    COMMAND install $<TARGET_FILE:${target}> ${name}
    ${compress}
    COMMAND sha256sum ${name} > ${name}.sha256
    WORKING_DIRECTORY ${CANARY_DOWNLOADS}
    DEPENDS ${target})
  add_custom_target(offer-${program} ALL DEPENDS ${CANARY_DOWNLOADS}/${name}.sha256)
  add_dependencies(downloads offer-${program})
endfunction()
add_custom_target(downloads)
