canary_library(http-sink evidence net PkgConfig::nghttp2)
