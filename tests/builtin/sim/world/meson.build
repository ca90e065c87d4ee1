foreach name : ['hostile', 'save', 'valley']
  programs += [['world', name, files(name + '_test.c'), [fixture]]]
endforeach
foreach name : ['gadgets', 'groups', 'logic', 'environment', 'streaming', 'valley_play']
  scripts += [['world', name, files(name + '_test.sh')]]
endforeach
