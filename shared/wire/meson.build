ticket = declare_dependency(
  link_with: static_library('ticket', 'ticket.c', dependencies: [base, sodium], pic: true),
  dependencies: [base, sodium],
)
