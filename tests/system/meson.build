shared_module('fatal', 'fatal_game.c', name_prefix: '', include_directories: shared_include)
shared_module('large', 'large_game.c', name_prefix: '', include_directories: shared_include)
executable('receiver', 'receiver.c', dependencies: net)
foreach name : ['start', 'api', 'https', 'backend', 'recovery', 'strategy', 'wire']
  scripts += [['system', name, files(name + '_test.sh')]]
endforeach
programs += [['system', 'chaos', files('chaos_test.c'), testbed]]
scripts += [['system', 'demo', files('demo_test.sh')]]
scripts += [['system', 'match', files('match_test.sh')], ['system', 'late', files('late_test.sh')]]
scripts += [['system', 'valley', files('valley_test.sh')]]
scripts += [['system', 'save', files('save_test.sh')]]
scripts += [['system', 'store', files('store_test.sh')]]
