base_lib = static_library(
  'base',
  files(
    'angle.c',
    'bytes.c',
    'error.c',
    'file.c',
    'fixed.c',
    'geometry.c',
    'hash.c',
    'json.c',
    'memory.c',
    'options.c',
    'random.c',
    'text.c',
  ),
  include_directories: shared_include,
  dependencies: [sodium, xxhash, cc.find_library('libfixmath')],
)
base = declare_dependency(link_with: base_lib, include_directories: shared_include)
