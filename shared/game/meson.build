game_lib = static_library(
  'game',
  files('content.c', 'frame.c', 'globals.c', 'header.c', 'interface.c', 'limits.c', 'match.c', 'rollback.c', 'schema.c'),
  dependencies: base,
)
game = declare_dependency(link_with: game_lib, dependencies: base)

if client_only
  subdir_done()
endif
game_loader = declare_dependency(
  link_with: static_library('game_loader', 'loader.c', dependencies: [game, cc.find_library('dl', required: false)]),
  dependencies: game,
)
