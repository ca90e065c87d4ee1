programs += [
  ['admin', 'log', files('log_test.c'), log],
  ['admin', 'settings', files('settings_test.c'), [room, settings]],
]
scripts += [['admin', 'ticket', files('ticket_test.sh')]]
