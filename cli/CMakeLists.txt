canary_library(cli shell-probe listener correlator CLI11::CLI11)
file(GLOB templates CONFIGURE_DEPENDS templates/*)
canary_embed(cli template_files ${templates})
set_source_files_properties(command_line.cpp PROPERTIES
                            COMPILE_DEFINITIONS CANARY_VERSION="${PROJECT_VERSION}")

add_executable(canary main.cpp)
target_link_libraries(canary PRIVATE cli)
install(TARGETS canary)
