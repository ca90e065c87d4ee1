sandbox = declare_dependency(
  link_with: static_library(
    'sandbox',
    files('buttons.c', 'sandbox.c'),
    include_directories: '..',
    dependencies: [command, game],
  ),
  include_directories: '..',
  dependencies: [command, game],
)
cli_sources += files('check_main.c', 'sandbox_main.c')
cli_needs += [sandbox, games, content]
