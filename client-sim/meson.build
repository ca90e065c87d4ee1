client_include = include_directories('.', 'include')

subdir('session')
subdir('replay')
subdir('bot')
subdir('play')

# What a studio links. Static libraries such as libfixmath must not show through it.
liblockstep = shared_library(
  'lockstep',
  objects: [client_lib.extract_all_objects(recursive: false), client_replay_lib.extract_all_objects(recursive: false)],
  dependencies: [session, link, replay],
  link_args: cc.get_supported_link_arguments('-Wl,--exclude-libs,ALL'),
  version: meson.project_version(),
  install: true,
)
install_headers('include/lockstep/client.h', 'include/lockstep/replay.h', subdir: 'lockstep')
install_data('csharp/Lockstep.cs', install_dir: get_option('datadir') / 'lockstep/csharp')
import('pkgconfig').generate(
  name: 'lockstep',
  description: 'The game interface and client library of the Lockstep server',
  version: meson.project_version(),
  libraries: ['-L${libdir}', '-llockstep'],
  variables: {'exampledir': '${prefix}' / get_option('datadir') / 'lockstep/example'},
)
