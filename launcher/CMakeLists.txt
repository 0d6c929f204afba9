canary_library(launcher FOR_SIZE USES loader api net)
