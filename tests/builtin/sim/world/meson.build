foreach name : ['hostile', 'save', 'valley']
  programs += [['world', name, files(name + '_test.c'), [fixture]]]
endforeach
foreach name : ['gadgets', 'groups', 'logic', 'environment', 'streaming', 'valley']
  scenarios += [['world', name + '-scenarios', files(name + '.scenarios')]]
endforeach
