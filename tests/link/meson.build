foreach name : ['link', 'wire']
  programs += [['link', name, files(name + '_test.c', 'ends.c'), [link_batching, enet]]]
endforeach
