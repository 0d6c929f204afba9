# The commands that need no server on their machine. cli/host/ has the rest.
canary_library(client FOR_SIZE APART command_line.cpp WITHOUT "^(main\\.cpp|host/|serve/|standalone/)"
               USES local CLI11::CLI11)
file(GLOB templates CONFIGURE_DEPENDS templates/*)
canary_embed(client template_files ${templates})
set_source_files_properties(command_line.cpp PROPERTIES
                            COMPILE_DEFINITIONS CANARY_VERSION="${PROJECT_VERSION}")

add_library(main OBJECT main.cpp)
target_link_libraries(main PRIVATE client)

if(NOT CANARY_SANITIZE)
  add_subdirectory(standalone)
endif()
