programs += [['web', 'notes', files('notes_test.c'), [content]]]
foreach name : ['fleet', 'routes']
  scripts += [['web', name, files(name + '_test.sh')]]
endforeach
