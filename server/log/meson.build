log = declare_dependency(
  link_with: static_library(
    'log',
    files('log.c', 'outlet.c'),
    include_directories: server_include,
    dependencies: [base, libuv],
  ),
  include_directories: server_include,
  dependencies: [base, libuv],
)
