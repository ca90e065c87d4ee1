testbed = declare_dependency(
  link_with: static_library(
    'testbed',
    files('entropy.c', 'network.c', 'nonsense.c', 'server.c', 'testbed.c', 'toy.c'),
    dependencies: [support, lobby, session],
  ),
  dependencies: [lobby, session],
)
