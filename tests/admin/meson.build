programs += [
  ['admin', 'log', files('log_test.c'), log],
  ['admin', 'settings', files('settings_test.c'), settings],
]
