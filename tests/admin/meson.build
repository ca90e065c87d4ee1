programs += [
  ['admin', 'log', files('log_test.c'), log],
  ['admin', 'secrets', files('secrets_test.c'), secrets],
  ['admin', 'settings', files('settings_test.c'), [room, settings]],
]
scripts += [['admin', 'ticket', files('ticket_test.sh')]]
