subdir('table')

# The compiler. Its folders add to `content_sources`.
content_sources = files(
  'compile.c',
  'compiler.c',
  'creatures.c',
  'ground.c',
  'tables.c',
  'templates.c',
)
subdir('brain')
subdir('world')
content = declare_dependency(
  link_with: static_library('content', content_sources, dependencies: [table, sim]),
  dependencies: [table, sim],
)
