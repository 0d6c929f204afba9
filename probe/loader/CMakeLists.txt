canary_library(loader FOR_SIZE USES api)
file(GLOB scripts CONFIGURE_DEPENDS *.sh)
canary_embed(loader loader_files ${scripts})
