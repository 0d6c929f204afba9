canary_library(listener USES dns-authority http-sink PkgConfig::nftables PkgConfig::cap)
