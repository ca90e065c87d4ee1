foreach name : ['bytes', 'options', 'random', 'text']
  programs += [['base', name, files(name + '_test.c'), []]]
endforeach
programs += [['base', 'maths', files('maths_test.c'), [cc.find_library('m', required: false)]]]
