add_library(failing-sync MODULE failing_sync.cpp)
set_target_properties(failing-sync PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
