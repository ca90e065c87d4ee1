foreach name : ['link', 'protocol1', 'protocol2']
  programs += [['link', name, files(name + '_test.c', 'ends.c'), [link, enet]]]
endforeach
