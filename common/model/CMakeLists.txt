canary_library(model FOR_SIZE USES evidence)
