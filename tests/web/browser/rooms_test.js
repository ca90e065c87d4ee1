import assert from 'node:assert/strict';
import { eventually, PROGRAMS } from './server.js';
import { browserTest } from './user.js';

browserTest('the one bad link among many rooms comes first', async (user, server) => {
  await server.start();
  for (let i = 0; i < 52; i++) await server.open([`idle-${i}`]);
  const { room, bots } = await server.play(['slow']);
  bots.kill('SIGSTOP');
  await user.visit('/rooms');
  await user.sees('.room:first-child', room);
  await user.click('button', 'Next page');
  await user.addressHas('page=2');
  assert.equal((await user.texts('.room')).length, 3);
  await user.type('[name=lag]', '6');
  await user.addressHas('lag=6');
  await user.page.reload();
  await user.sees('.room', 'slow');
  assert.deepEqual(await user.texts('.room h2'), [room]);
});

browserTest('the list holds still under the pointer and the focus', async (user, server) => {
  await server.start();
  for (const name of ['ann', 'bob', 'cat']) await server.open([name]);
  const rooms = (await server.rooms()).sort();
  await user.visit('/rooms');
  const link = await user.find('h2 a', rooms[1]);
  const before = await link.boundingBox();
  await link.hover();
  await server.command(rooms[0], 'close');
  await user.sees('.room .badge', 'ended');
  assert.deepEqual(await link.boundingBox(), before);

  await link.focus();
  await user.page.mouse.move(1, 1);
  await server.open(['dan']);
  await user.sees('.tile', 'Rooms3');
  assert.ok(await link.evaluate((it) => it === document.activeElement));
  assert.deepEqual(await user.texts('.room h2'), rooms);
  await user.click('button', 'Show changes');
  await user.seesNo('.room', rooms[0]);
  await user.sees('.room', 'dan');
});

browserTest('a kicked player is called barred on every page', async (user, server) => {
  await server.start();
  const { room } = await server.play(['ann', '<img src=x>']);
  await server.command(room, 'kick 1');
  const pages = [
    ['/rooms', '.room tr'],
    [`/rooms/${room}`, '.row'],
    [`/console?room=${room}`, '#seat'],
    ['/replays', '.names > span'],
    [`/replays/${room}?frame=999999`, 'button.row'],
  ];
  for (const [address, selector] of pages) {
    if (address === '/replays') await server.command(room, 'close');
    await user.visit(address);
    await eventually(async () =>
      (await user.texts(selector)).some((it) => /<img src=x>.*barred/.test(it)),
    );
  }
});

browserTest("a studio's workers are listed with their rooms", async (user, server) => {
  await server.start('--game', `${PROGRAMS}/example/coins.so`);
  const { room } = await server.open(['ann']);
  const { workers } = await server.api('workers');
  await user.visit('/servers');
  await user.sees('.workers td', String(workers[0].pid));
  await user.sees('.empty', 'runs alone');
  await user.click('.workers summary', '1 room');
  await user.screenshot('workers');
  await user.click('.workers a', room);
  await user.addressHas(`/rooms/${room}`);
});
