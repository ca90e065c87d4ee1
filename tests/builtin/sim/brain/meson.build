brain_tests = files(
  'boss_test.c',
  'content_test.c',
  'leaves_test.c',
  'brain_fixture.c',
  'path_test.c',
  'property_test.c',
  'squad_test.c',
  'senses_test.c',
)
programs += [['brain', 'game', brain_tests, [fixture, cc.find_library('m', required: false)]]]
scripts += [['brain', 'tree', files('tree_test.sh')]]
