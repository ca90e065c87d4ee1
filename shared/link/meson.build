link_lib = static_library(
  'link',
  files('address.c', 'host.c', 'impair.c', 'link.c', 'screen.c'),
  dependencies: [base, enet],
)
link = declare_dependency(link_with: link_lib, dependencies: base)

# For programs alone: it replaces two of ENet's functions throughout the process.
link_batching = declare_dependency(
  link_with: static_library(
    'link-batching',
    'batch.c',
    dependencies: [link, enet, cc.find_library('dl', required: false)],
  ),
  dependencies: link,
)
