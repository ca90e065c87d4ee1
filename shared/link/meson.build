link_lib = static_library(
  'link',
  files(
    'address.c',
    'enet_wire.c',
    'handshake_limits.c',
    'impair.c',
    'link.c',
    'protocol1/cipher.c',
    'protocol1/datagrams.c',
    'protocol1/serve.c',
    'protocol2/accept.c',
    'protocol2/dial.c',
    'protocol2/packets.c',
    'records.c',
    'tunnel.c',
    'udp.c',
  ),
  dependencies: [wire, enet],
)
link = declare_dependency(link_with: link_lib, dependencies: wire)
