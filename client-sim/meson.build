client_include = include_directories('.', 'include')

subdir('session')
subdir('replay')
if not client_only
  subdir('bot')
  subdir('play')
endif

# What a studio links. Static libraries such as libfixmath must not show through it.
public_parts = [client_lib, client_replay_lib]
public_needs = [session, link, replay]
if host_machine.system() == 'linux'
  public_parts += worker_main_lib
  public_needs += worker_protocol
endif
public_objects = []
foreach part : public_parts
  public_objects += part.extract_all_objects(recursive: false)
endforeach
liblockstep = shared_library(
  'lockstep',
  objects: public_objects,
  dependencies: public_needs,
  link_args: cc.get_supported_link_arguments('-Wl,--exclude-libs,ALL'),
  kwargs: is_windows ? {'name_prefix': ''} : {'version': meson.project_version()},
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
