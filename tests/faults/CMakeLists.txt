add_library(failing-sync MODULE failing_sync.cpp)
add_library(stepping-clock MODULE stepping_clock.cpp)
set_target_properties(failing-sync stepping-clock PROPERTIES
                      PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
