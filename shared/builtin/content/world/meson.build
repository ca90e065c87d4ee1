content_sources += files(
  'claims.c',
  'deeds.c',
  'gadgets.c',
  'groups.c',
  'logic.c',
  'names.c',
  'nodes.c',
  'notes.c',
  'regions.c',
  'tiled.c',
  'worlds.c',
)
