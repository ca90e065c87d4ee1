if play.found()
  programs += [
    ['play', 'controls', files('controls_test.c'), [play, sim]],
    ['play', 'scene', files('scene_test.c'), play],
    ['play', 'draw', files('draw_test.c'), play],
  ]
endif
# Without SDL2 these tests are skipped, which also tells that those above were left out.
scripts += [['play', 'window', files('window_test.sh')]]
