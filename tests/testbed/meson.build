testbed = declare_dependency(
  link_with: static_library(
    'testbed',
    files('ends.c', 'entropy.c', 'network.c', 'nonsense.c', 'old_link.c', 'reliable.c', 'runner.c', 'server.c', 'testbed.c', 'toy.c'),
    dependencies: [support, lobby, session, link, enet],
  ),
  dependencies: [lobby, session, link],
)

fleet_testbed = declare_dependency(
  link_with: static_library('fleet_testbed', 'fleet.c', dependencies: [member, support, testbed]),
  dependencies: [member, testbed],
)
