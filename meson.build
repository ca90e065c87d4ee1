project(
  'lockstep',
  'c',
  version: '0.2.0',
  license: 'MIT',
  meson_version: '>=0.61',
  default_options: ['c_std=gnu11', 'buildtype=debugoptimized', 'warning_level=3', 'libdir=lib'],
)

cc = meson.get_compiler('c')
add_project_arguments(
  cc.get_supported_arguments(
    '-Wconversion',
    '-Wformat=2',
    '-Wmissing-prototypes',
    '-Wshadow',
    '-Wstrict-prototypes',
    '-Wundef',
    '-Wvla',
    '-Wno-missing-field-initializers',
    '-fvisibility=hidden',
  ),
  '-DLS_VERSION="@0@"'.format(meson.project_version()),
  language: 'c',
)
if get_option('b_sanitize') != 'none'
  add_project_arguments('-DLS_SANITIZED', language: 'c')
endif

enet = dependency('libenet')
sodium = dependency('libsodium', version: '>=1.0.14')
xxhash = dependency('libxxhash', version: '>=0.8.0') # before it, XXH3 gave other hashes
zstd = dependency('libzstd', version: '>=1.4.0')

client_only = get_option('client_only')
is_windows = host_machine.system() == 'windows'
if not client_only
  cjson = dependency('libcjson', version: '>=1.7.13')
  libuv = dependency('libuv', version: '>=1.43')
endif

subdir('shared')
if client_only
  subdir('client-sim')
  subdir_done()
endif
subdir('server')
subdir('client-sim')
subdir('configs')
subdir('tools')
if get_option('tests').allowed()
  subdir('tests')
endif
