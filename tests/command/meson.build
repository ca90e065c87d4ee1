programs += [['command', 'console', files('console_test.c'), [command, cjson]]]
scenarios += [['command', 'sandbox', files('sandbox.scenarios')]]
scripts += [['command', 'design', files('design_test.sh')]]
