project(
  'lockstep',
  'c',
  version: '0.1.0',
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

cjson = dependency('libcjson')
enet = dependency('libenet')
libuv = dependency('libuv')
sodium = dependency('libsodium')
xxhash = dependency('libxxhash')
zstd = dependency('libzstd')

subdir('shared')
subdir('server')
subdir('client-sim')
subdir('configs')
subdir('tools')
if get_option('tests').allowed()
  subdir('tests')
endif
