command = declare_dependency(
  link_with: static_library(
    'command',
    files('console.c', 'words.c'),
    include_directories: server_include,
    dependencies: [cjson, game],
  ),
  include_directories: server_include,
  dependencies: game,
)
