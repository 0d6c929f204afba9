add_library(shell-probe STATIC shell_script.cpp packing.cpp)
target_link_libraries(shell-probe PUBLIC model)
file(GLOB parts CONFIGURE_DEPENDS shell/*.sh shell/*.py)
canary_embed(shell-probe shell_probe_files ${parts})

file(GLOB native CONFIGURE_DEPENDS native/*.cpp)
list(FILTER native EXCLUDE REGEX "/main\\.cpp$")
add_library(native-probe STATIC ${native})
target_link_libraries(native-probe PUBLIC shell-probe)

add_executable(canary-probe native/main.cpp)
target_compile_definitions(canary-probe PRIVATE CANARY_VERSION="${PROJECT_VERSION}")
canary_link_statically(canary-probe native-probe shell-probe model net evidence base ssl crypto z
                       zstd)
canary_offer(canary-probe canary-probe)
install(TARGETS canary-probe)
