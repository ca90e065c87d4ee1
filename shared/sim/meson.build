# The built-in game. Its folders add to `sim_sources`.
sim_sources = files(
  'state/entity.c',
  'state/events.c',
  'state/pack.c',
  'state/state.c',
  'step.c',
)
subdir('brain')
subdir('world')
sim_lib = static_library('sim', sim_sources, dependencies: base)
sim = declare_dependency(link_with: sim_lib, dependencies: base)
