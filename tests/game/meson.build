foreach name : ['frame', 'match', 'schema']
  programs += [['game', name, files(name + '_test.c'), [game, example_game]]]
endforeach
