foreach name : ['bytes', 'options', 'random', 'text']
  programs += [['base', name, files(name + '_test.c'), []]]
endforeach
