# Debian has no archives of these, so they are compiled from their headers.
add_library(from-headers STATIC fmt.cpp toml.cpp)
target_compile_options(from-headers PRIVATE -Os)
# Code that was compiled against a shared library expects each function to exist on its own.
set_source_files_properties(fmt.cpp PROPERTIES
                            COMPILE_OPTIONS "-fkeep-inline-functions;-fno-inline")

add_executable(canary-static $<TARGET_OBJECTS:main> this_host.cpp built_in_probe.cpp left_out.cpp)
set_target_properties(canary-static PROPERTIES OUTPUT_NAME canary-linux-${CMAKE_SYSTEM_PROCESSOR})
canary_link_statically(canary-static client local launcher loader api model dns-authority http-sink
                       net evidence base from-headers ldns boost_url curl nghttp2 ssl crypto z zstd
                       yaml)
canary_offer(canary-static canary)

# With --local there is no server to get the probe from, so the program holds this processor's.
set(probe ${CANARY_DOWNLOADS}/canary-probe-linux-${CMAKE_SYSTEM_PROCESSOR})
set_source_files_properties(built_in_probe.cpp PROPERTIES OBJECT_DEPENDS ${probe}.sha256
                            COMPILE_DEFINITIONS "PROBE=\"${probe}\";PROCESSOR=\"${CMAKE_SYSTEM_PROCESSOR}\"")
add_dependencies(canary-static offer-canary-probe)
# ccache cannot see that a file which the assembler copies in has changed.
set_target_properties(canary-static PROPERTIES CXX_COMPILER_LAUNCHER "")

# What libcurl.a takes from the libraries that we leave out; see left_out.cpp.
execute_process(COMMAND ${CMAKE_NM} --undefined-only ${STATIC_curl} OUTPUT_VARIABLE wanted
                ERROR_QUIET COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "U (Brotli|RTMP_|gss_|GSS_|ldap_|ber_|libssh2_|idn2_|psl_|nghttp3_)[A-Za-z0-9_]+"
       wanted "${wanted}")
list(REMOVE_DUPLICATES wanted)
list(TRANSFORM wanted REPLACE "U (.+)" "PROVIDE(\\1 = canary_left_out)")
file(CONFIGURE OUTPUT left_out.ld CONTENT "${wanted};\nEXTERN(canary_left_out)\n")
target_link_libraries(canary-static PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/left_out.ld)
