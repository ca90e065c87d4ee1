tiled_sources = files(
  'cells.c',
  'edges.c',
  'files.c',
  'objects.c',
  'painted.c',
  'properties.c',
  'shapes.c',
  'tmx.c',
  'world.c',
)
tiled_dependencies = [dependency('expat'), dependency('zlib'), sodium, zstd]
