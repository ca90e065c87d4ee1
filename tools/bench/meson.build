cli_sources += files('bench.c', 'figures.c', 'map.c', 'path.c', 'scratch.c', 'step.c', 'table.c', 'tree.c', 'world.c')
cli_needs += content
cli_sources += files('floor.c', 'meter.c', 'network.c', 'reliable.c', 'reference.c')
cli_needs += enet
cli_sources += files('isolation.c', 'press.c', 'recovery.c', 'rollback.c', 'rooms.c', 'workers.c')
shared_module(
  'bench-game',
  'bench_game.c',
  name_prefix: '',
  include_directories: shared_include,
  install: true,
  install_dir: get_option('libdir') / 'lockstep',
)
