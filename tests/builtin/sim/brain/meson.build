brain_tests = files(
  'boss_test.c',
  'content_test.c',
  'leaves_test.c',
  'minds.c',
  'path_test.c',
  'property_test.c',
  'squad_test.c',
  'watch_test.c',
)
programs += [['brain', 'game', brain_tests, [stage, cc.find_library('m', required: false)]]]
scripts += [['brain', 'tree', files('tree_test.sh')]]
