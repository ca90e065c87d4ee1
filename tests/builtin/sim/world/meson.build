foreach name : ['hostile', 'save', 'valley']
  programs += [['world', name, files(name + '_test.c'), [stage]]]
endforeach
foreach name : ['gadgets', 'groups', 'logic', 'sky', 'streaming', 'valley']
  scenarios += [['world', name + '-scenarios', files(name + '.scenarios')]]
endforeach
