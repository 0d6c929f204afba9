canary_library(http-sink USES evidence net PkgConfig::nghttp2)
