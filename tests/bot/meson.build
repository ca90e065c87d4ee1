programs += [['bot', 'light', files('light_test.c'), [bot, example_game]]]
scripts += [['bot', 'command', files('command_test.sh')], ['bot', 'bench', files('bench_test.sh')]]
scripts += [['bot', 'workers', files('workers_test.sh')]]
