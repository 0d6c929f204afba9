file(GLOB sources CONFIGURE_DEPENDS loader/*.cpp)
add_library(loader STATIC ${sources})
target_link_libraries(loader PUBLIC model)
file(GLOB scripts CONFIGURE_DEPENDS loader/*.sh)
canary_embed(loader loader_files ${scripts})

# Mbed TLS 3.6 has TLS 1.3 in a fifth of OpenSSL's size, and the probe is sent with each check.
# Debian 12's is too old, so ./dev unpacks Debian 13's.
set(unpacked ${PROJECT_SOURCE_DIR}/build-mbedtls/${CMAKE_SYSTEM_PROCESSOR}/usr)
find_path(MBEDTLS_HEADERS mbedtls/build_info.h HINTS ${unpacked}/include REQUIRED)
foreach(name mbedtls mbedx509 mbedcrypto)
  find_library(STATIC_${name} lib${name}.a HINTS ${unpacked}/lib/${CMAKE_LIBRARY_ARCHITECTURE} REQUIRED)
endforeach()

file(GLOB native CONFIGURE_DEPENDS native/*.cpp)
list(FILTER native EXCLUDE REGEX "/(main|no_modules)\\.cpp$")
add_library(native-probe STATIC ${native})
target_include_directories(native-probe SYSTEM PRIVATE ${MBEDTLS_HEADERS})
target_link_libraries(native-probe PUBLIC model net ${STATIC_mbedtls} ${STATIC_mbedx509}
                      ${STATIC_mbedcrypto})
canary_embed(native-probe browser_files ${CMAKE_CURRENT_SOURCE_DIR}/native/hints.html)

add_executable(canary-probe native/main.cpp)
target_compile_definitions(canary-probe PRIVATE CANARY_VERSION="${PROJECT_VERSION}")
canary_link_statically(canary-probe native-probe model net evidence base mbedtls mbedx509 mbedcrypto)
if(NOT CANARY_SANITIZE)
  target_sources(canary-probe PRIVATE native/no_modules.cpp)
  target_link_options(canary-probe PRIVATE LINKER:--wrap=__libc_dlopen_mode)
endif()
canary_offer(canary-probe canary-probe COMPRESSED)
install(TARGETS canary-probe)
