admin = declare_dependency(
  link_with: static_library(
    'admin',
    files(
      'admin.c',
      'api.c',
      'body.c',
      'commands.c',
      'describe.c',
      'members.c',
      'metrics.c',
      'orders.c',
      'queue.c',
      'results.c',
      'routes.c',
      'terminal.c',
      'tickets.c',
    ),
    dependencies: [command, document, daemon, fleet, net],
  ),
  dependencies: [daemon, fleet, net],
)
