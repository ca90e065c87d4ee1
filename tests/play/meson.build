if play.found()
  programs += [
    ['play', 'controls', files('controls_test.c'), [play, sim]],
    ['play', 'scene', files('scene_test.c'), play],
    ['play', 'draw', files('draw_test.c'), play],
  ]
  scripts += [['play', 'window', files('window_test.sh')]]
endif
