web = declare_dependency(
  link_with: static_library(
    'web',
    files('desyncs.c', 'drawing.c', 'planning.c', 'web.c'),
    dependencies: [admin, cjson],
  ),
  dependencies: admin,
)
install_subdir('pages', install_dir: get_option('datadir') / 'lockstep')
