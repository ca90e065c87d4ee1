executor = declare_dependency(
  link_with: static_library('executor', files('executor.c', 'request.c'), dependencies: game),
  dependencies: game,
)

worker_protocol = declare_dependency(
  link_with: static_library(
    'worker_protocol',
    files('description.c', 'protocol.c', 'stream.c'),
    dependencies: executor,
  ),
  dependencies: executor,
)

# The worker's side, for lockstep-worker and as the library that a studio's program links.
worker_main_lib = static_library('worker_main', 'serve.c', dependencies: worker_protocol)
worker_main = declare_dependency(link_with: worker_main_lib, dependencies: worker_protocol)
liblockstep_worker = shared_library(
  'lockstep-worker',
  objects: worker_main_lib.extract_all_objects(recursive: false),
  dependencies: worker_protocol,
  link_args: cc.get_supported_link_arguments('-Wl,--exclude-libs,ALL'),
  version: meson.project_version(),
  install: true,
)
import('pkgconfig').generate(
  name: 'lockstep-worker',
  description: 'Makes a program into a game for the Lockstep server',
  version: meson.project_version(),
  libraries: ['-L${libdir}', '-llockstep-worker'],
)

# The parent's side.
remote_game = declare_dependency(
  link_with: static_library(
    'remote_game',
    files('call.c', 'hooks.c', 'process.c', 'remote.c'),
    dependencies: worker_protocol,
  ),
  dependencies: worker_protocol,
)
