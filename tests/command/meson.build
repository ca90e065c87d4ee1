programs += [['command', 'console', files('console_test.c'), [command, cjson]]]
