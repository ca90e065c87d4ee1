programs += [['command', 'console', files('console_test.c'), [command, cjson]]]
scripts += [['command', 'sandbox', files('sandbox_test.sh')]]
scripts += [['command', 'design', files('design_test.sh')]]
scripts += [['command', 'own-game', files('own_game_test.sh')]]
