content_sources += files(
  'references.c',
  'actions.c',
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
