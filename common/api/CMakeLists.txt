canary_library(api FOR_SIZE USES model)
