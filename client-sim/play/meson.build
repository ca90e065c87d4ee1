sdl_parts = [
  dependency('sdl2', version: '>=2.0.18', include_type: 'system', required: get_option('play')),
  dependency('SDL2_ttf', version: '>=2.0.18', include_type: 'system', required: get_option('play')),
  dependency('fontconfig', include_type: 'system', required: get_option('play')),
]
play = dependency('', required: false)
foreach part : sdl_parts
  if not part.found()
    subdir_done()
  endif
endforeach

play_needs = [cjson, client, replay, sdl_parts, cc.find_library('m', required: false)]
play = declare_dependency(
  link_with: static_library(
    'play',
    files(
      'controls.c',
      'creatures.c',
      'doors.c',
      'draw.c',
      'feed.c',
      'ground.c',
      'icons.c',
      'match_panels.c',
      'overlays.c',
      'paint.c',
      'player_panels.c',
      'props.c',
      'scene.c',
      'sky.c',
      'sprites.c',
      'story_panels.c',
      'text.c',
      'walls.c',
      'window.c',
    ),
    dependencies: play_needs,
  ),
  dependencies: play_needs,
)
