rehearsal = declare_dependency(
  link_with: static_library(
    'rehearsal',
    'rehearsal.c',
    include_directories: '..',
    dependencies: replay,
  ),
  include_directories: '..',
  dependencies: replay,
)
executable('rehearse', 'rehearse.c', dependencies: [games, rehearsal, sodium])

programs += [['replay', 'recording', files('recording_test.c'), [rehearsal, example_game, zstd]]]
programs += [['replay', 'playback', files('playback_test.c'), [rehearsal, example_game]]]
programs += [['replay', 'library', files('library_test.c'), [rehearsal, example_game, client_replay]]]
scripts += [['replay', 'commands', files('commands_test.sh')]]
scripts += [['replay', 'workers', files('workers_test.sh')]]
shared_module('fragile', 'fragile_game.c', name_prefix: '', include_directories: shared_include)
scripts += [['replay', 'failed', files('failed_test.sh')]]
