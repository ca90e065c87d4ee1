# A match to play in a test: see stage.h.
stage = declare_dependency(
  link_with: static_library('stage', 'stage.c', dependencies: [support, content, command, cjson]),
  dependencies: [content, command, cjson],
)

foreach name : ['combat', 'commands', 'creature', 'game', 'interact', 'movement']
  programs += [['sim', name, files(name + '_test.c'), [stage, game]]]
endforeach
scripts += [['sim', 'purity', files('purity_test.sh')]]
subdir('world')
subdir('brain')
