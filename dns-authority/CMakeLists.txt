canary_library(dns-authority USES evidence net PkgConfig::ldns)
