# The built-in game. Its folders add to `sim_sources`.
sim_sources = files(
  'bot.c',
  'builtin.c',
  'commands.c',
  'creature/action.c',
  'creature/bag.c',
  'creature/combat.c',
  'creature/controller.c',
  'creature/handlers.c',
  'creature/health.c',
  'creature/life.c',
  'creature/walls.c',
  'interact/drops.c',
  'interact/list.c',
  'interact/use.c',
  'query.c',
  'state/entity.c',
  'state/events.c',
  'state/pack.c',
  'state/state.c',
  'step.c',
  'view.c',
)
subdir('brain')
subdir('world')
sim_lib = static_library('sim', sim_sources, dependencies: base)
sim = declare_dependency(link_with: sim_lib, dependencies: base)
