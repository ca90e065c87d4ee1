workers = declare_dependency(
  link_with: static_library(
    'workers',
    files('code.c', 'local.c', 'output.c', 'pool.c', 'worker.c'),
    dependencies: [game_loader, libuv, log, remote_game, room],
  ),
  dependencies: [game_loader, libuv, log, remote_game, room],
)
