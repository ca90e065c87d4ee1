foreach name : ['faults', 'guide', 'schemas', 'tiled']
  scripts += [['world', name, files(name + '_test.sh')]]
endforeach
