# The example game: as a library for --game, and to link into a test, through ls_game_entry().
example_so = shared_module('coins', 'coins.c', name_prefix: '', include_directories: shared_include)
example_game = declare_dependency(
  link_with: static_library('example_game', 'coins.c', include_directories: shared_include),
  include_directories: shared_include,
)
install_data('coins.c', 'player.c', install_dir: get_option('datadir') / 'lockstep/example')
executable('player', 'player.c', link_with: liblockstep, include_directories: client_include, dependencies: example_game)
