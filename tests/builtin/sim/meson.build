# A match to play in a test: see fixture.h.
fixture = declare_dependency(
  link_with: static_library('fixture', 'fixture.c', dependencies: [support, content, command, cjson]),
  dependencies: [content, command, cjson],
)

foreach name : ['combat', 'commands', 'creature', 'game', 'interact', 'movement', 'schema']
  programs += [['sim', name, files(name + '_test.c'), [fixture, game]]]
endforeach
scripts += [['sim', 'purity', files('purity_test.sh')]]
subdir('world')
subdir('brain')
subdir('quest')
