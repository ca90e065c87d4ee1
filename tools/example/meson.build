# The example game: as a library for --game, and to link into a test, through ls_game_entry().
example_so = shared_module('coins', 'coins.c', name_prefix: '', include_directories: shared_include)
example_game = declare_dependency(
  link_with: static_library('example_game', 'coins.c', include_directories: shared_include),
  include_directories: shared_include,
)
install_data('coins.c', 'player.c', install_dir: get_option('datadir') / 'lockstep/example')
executable('player', 'player.c', link_with: liblockstep, include_directories: client_include, dependencies: example_game)

# The second example, an emulator. It loads the core itself, so only the header is needed here.
install_data('emulator.c', install_dir: get_option('datadir') / 'lockstep/example')
libretro_args = ['-isystem', '/usr/include/libretro-common']
if cc.has_header('libretro.h', args: libretro_args)
  shared_module(
    'emulator',
    'emulator.c',
    name_prefix: '',
    c_args: libretro_args,
    include_directories: shared_include,
    dependencies: cc.find_library('dl', required: false),
  )
endif

# The strategy game.
shared_module('skirmish', 'skirmish.c', name_prefix: '', include_directories: shared_include)
install_data('skirmish.h', 'skirmish.c', 'skirmish_window.c', install_dir: get_option('datadir') / 'lockstep/example')
if play.found()
  executable(
    'skirmish',
    files('skirmish.c', 'skirmish_window.c'),
    link_with: liblockstep,
    include_directories: [shared_include, client_include],
    dependencies: dependency('sdl2', include_type: 'system'),
  )
endif
