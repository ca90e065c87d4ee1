xxh_dispatch = cc.has_header('xxh_x86dispatch.h', dependencies: xxhash) and cc.has_function(
  'XXH3_64bits_withSeed_dispatch',
  dependencies: xxhash,
)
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
  c_args: xxh_dispatch ? ['-DLS_HAS_XXH_DISPATCH'] : [],
  include_directories: shared_include,
  dependencies: [sodium, xxhash, cc.find_library('libfixmath')],
)
base = declare_dependency(link_with: base_lib, include_directories: shared_include)
