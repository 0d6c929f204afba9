# A library of its own, so that the rest of the launcher needs none of the listener's code.
canary_library(local FOR_SIZE USES launcher dns-authority http-sink)
