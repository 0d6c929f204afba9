canary_library(listener dns-authority http-sink)
