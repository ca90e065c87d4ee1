import assert from 'node:assert/strict';
import { eventually } from './server.js';
import { browserTest } from './user.js';

const SEARCH = '[aria-label="Search the map"]';
const LAKE = '#17374d';

browserTest('a number finds just that GUID, and a layer goes whole', async (user, server) => {
  const wolf = (guid) => ({ guid, template: 'wolf', at: [guid / 100, 0] });
  const regions = { lake: { at: [0, 0], radius: 8 } };
  server.write('mine/worlds.json', { w: { entities: [1500, 5001, 500].map(wolf), regions } });
  await server.start('--content', 'builtin', '--content', 'mine');
  await user.visit('/world?world=w');
  await user.seesColor(LAKE);
  await user.click('.chip', 'regions');
  await user.seesColor(LAKE, false);
  await user.type(SEARCH, '500');
  await user.sees('h3', 'Found · 1');
  await user.keys('{Enter}');
  await user.addressHas('select=entity+500');
  await user.page.reload();
  await user.sees('dd');
  assert.equal((await user.texts('dd'))[0], '500');
  await user.sees('.chip[aria-pressed=false]', 'regions');
});

browserTest('a live map says why it lacks an entity, and shows trees', async (user, server) => {
  await server.start();
  const { room } = await server.play(['ann'], { world: 'valley' });
  await eventually(async () => (await server.api(`rooms/${room}`)).frame > 15);
  await server.command(room, 'pause');
  await user.visit(`/rooms/${room}`);
  await user.seesColor('#4da3ff'); // the first seat
  await user.type(SEARCH, 'warlord');
  await user.click('.row', 'not in this frame');
  await user.sees('.details', 'is unloaded');
  await user.type(SEARCH, '{Backspace}');
  await user.click('[data-key="Running trees"] .row');
  await user.sees('.tree .leaf');
  await user.visit('/console');
  await user.sees('#seat', 'ann');
  await user.type('#command', 'sia 0.01{Enter}');
  await user.sees('.log pre', 'Nothing was found');
});
