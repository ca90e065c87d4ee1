foreach name : ['actions', 'dialogue', 'again', 'rules', 'warnings']
  scripts += [['quest', name, files(name + '_test.sh')]]
endforeach
