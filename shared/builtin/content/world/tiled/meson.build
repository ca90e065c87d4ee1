tiled_sources = files('world.c')
tiled_dependencies = [dependency('expat'), dependency('zlib'), sodium, zstd]
