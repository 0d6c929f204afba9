canary_library(launcher FOR_SIZE WITHOUT "^local/" USES loader api net)
add_subdirectory(local)
