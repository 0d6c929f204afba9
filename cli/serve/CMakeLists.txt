canary_library(serve FOR_SIZE USES listener correlator client)
