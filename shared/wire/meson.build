ticket = declare_dependency(
  link_with: static_library('ticket', 'ticket.c', dependencies: [base, sodium], pic: true),
  dependencies: [base, sodium],
)

wire = declare_dependency(
  link_with: static_library(
    'wire',
    files('cipher.c', 'datagrams.c', 'handshake.c', 'messages.c', 'netchan.c', 'noise.c', 'pacer.c', 'packing.c', 'places.c', 'resend.c'),
    dependencies: [game, ticket, zstd],
  ),
  dependencies: [game, ticket],
)
