subdir('table')
subdir('world/tiled')

# The compiler.
content_sources = files(
  'brain/brains.c',
  'brain/editors.c',
  'brain/operands.c',
  'brain/trees.c',
  'compile.c',
  'compile_unread.c',
  'compiler.c',
  'creatures.c',
  'dialogues.c',
  'ground.c',
  'nodes.c',
  'quests.c',
  'splice.c',
  'tables.c',
  'templates.c',
  'world/actions.c',
  'world/gadgets.c',
  'world/groups.c',
  'world/logic.c',
  'world/names.c',
  'world/notes.c',
  'world/notes_edit.c',
  'world/references.c',
  'world/regions.c',
  'world/worlds.c',
)
content = declare_dependency(
  link_with: static_library(
    'content',
    content_sources + tiled_sources,
    dependencies: [table, sim, cjson, tiled_dependencies],
  ),
  dependencies: [table, sim],
)
