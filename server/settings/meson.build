settings = declare_dependency(
  link_with: static_library(
    'settings',
    files('settings.c', 'table.c'),
    include_directories: server_include,
    dependencies: [document, link],
  ),
  include_directories: server_include,
  dependencies: base,
)
