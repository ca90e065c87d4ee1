scenarios += [['world', 'faults', files('faults.scenarios')]]
foreach name : ['guide', 'schemas', 'tiled']
  scripts += [['world', name, files(name + '_test.sh')]]
endforeach
