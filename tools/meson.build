# The programs land in the build folder's tools/, and find what ships with them through shipped.c.
shipped = declare_dependency(
  link_with: static_library(
    'shipped',
    files('shipped.c', 'streams.c'),
    c_args: [
      '-DLS_SOURCE_DIR="@0@"'.format(meson.project_source_root()),
      '-DLS_BINDIR="@0@"'.format(get_option('prefix') / get_option('bindir')),
      '-DLS_DATADIR="@0@"'.format(get_option('prefix') / get_option('datadir')),
      '-DLS_LIBDIR="@0@"'.format(get_option('prefix') / get_option('libdir')),
    ],
    dependencies: [base, libuv],
  ),
  include_directories: '.',
  dependencies: [base, libuv],
)

games_need = [content, game_loader, remote_game, shipped]
games = declare_dependency(
  link_with: static_library('games', 'content_folders.c', 'games.c', 'playtest.c', dependencies: games_need),
  dependencies: games_need,
)

# Each folder adds its subcommands' sources, and what they need.
cli_sources = files('lockstep.c', 'subcommand.c')
cli_needs = [shipped, sodium]
subdir('example')
subdir('bots')
subdir('console')
subdir('design')
subdir('import')
subdir('replay')
subdir('ticket')
subdir('tree')
subdir('bench')

lockstep = executable('lockstep', cli_sources, dependencies: cli_needs, install: true)
lockstep_worker = executable(
  'lockstep-worker',
  'worker.c',
  dependencies: [game_loader, worker_main],
  install: true,
)
lockstepd = executable(
  'lockstepd',
  'lockstepd.c',
  dependencies: [admin, games, sodium, web],
  install: true,
)
if play.found()
  lockstep_play = executable(
    'lockstep-play',
    files('play/host.c', 'play/main.c'),
    dependencies: [daemon, games, play],
    install: true,
  )
endif
