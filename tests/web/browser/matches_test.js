import assert from 'node:assert/strict';
import { eventually } from './server.js';
import { browserTest } from './user.js';

browserTest('a match is found by player, world, ending and time', async (user, server) => {
  await server.start();
  const end = async (players, more) => {
    const { room } = await server.open(players, more);
    await server.command(room, 'close');
    return room;
  };
  const six = await end(['a', 'b', 'c', 'd', 'e', 'Zoë & co'], { world: 'arena' });
  for (let i = 0; i < 25; i++) await end([`other-${i}`]);
  await user.visit('/replays');
  await user.click('button', 'Next page');
  await user.sees('.matches tr', 'Zoë & co');
  await user.page.evaluate(() => history.back());
  await user.sees('.matches tr', 'other-24');

  const finds = (rooms) =>
    eventually(async () => String(await user.texts('.matches td:first-child')) === String(rooms));
  await user.type('[name=player]', 'Zoë & co');
  await finds([six]);
  await user.choose('[name=ending]', 'failed');
  await user.sees('.empty', 'No match fits');
  await user.visit('/replays?world=arena');
  await finds([six]);
  await user.page.mouse.move(1, 1);
  const later = await end(['late'], { world: 'arena' });
  await finds([later, six]);

  const { ended_s: ended } = JSON.parse((await server.api(`results/${six}`)).result);
  await user.sees(`time[datetime="${new Date(ended * 1000).toJSON()}"]`);
  await user.page.$eval('[name=until_s]', (it) => {
    it.value = '2001-02-03T04:05';
    it.dispatchEvent(new Event('input'));
  });
  await finds([]);
  await user.addressHas(`until_s=${Date.parse('2001-02-03T04:05') / 1000}`);
  await user.page.reload();
  await user.sees('.empty', 'No match fits');
  assert.equal(await user.value('[name=until_s]'), '2001-02-03T04:05');

  const { room } = await server.open(['ann']);
  await user.type('[name=room]', `${room}{Enter}`);
  await user.sees('.empty', 'no result yet');
  await server.command(room, 'close');
  await user.sees('.result', 'closed');
});

browserTest('a winner who has left is named, with their score', async (user, server) => {
  server.write('mine/settings.json', { rules: 2 }); // in which `damage` scores
  await server.start('--content', 'builtin', '--content', 'mine');
  const { room } = await server.play(['ann', 'bob']);
  await server.command(room, 'spawn wolf', 1);
  await server.command(room, 'damage 1000001000 1000', 1);
  await user.visit(`/rooms/${room}`);
  await user.sees('.row', '2 points');
  await server.command(room, 'kick bob');
  await server.command(room, 'close');
  await user.click('.bar a', 'Result and replay');
  await user.sees('.result .row', 'bobwinnerbarred2 points');
  await user.tabTo('[type=range]');
  await user.keys('{End}');
  await user.sees('button.row', 'bobbarred 2 points');
  await user.visit('/replays');
  await user.sees('[data-heading=Winner]', 'bob');
});

browserTest("a desync's link shows the player and the field", async (user, server) => {
  await server.start();
  const { room } = await server.play(['<script>', 'ann'], {}, '--cheat', '1');
  const { frame } = await server.event('desync');
  await user.visit('/desyncs');
  await user.sees('.desync time');
  await user.click('.desync a', 'Live map');
  await user.sees('aside .desync tr', '9999');

  await server.command(room, 'close');
  const { frames: last } = await server.event('room_ended');
  await user.visit('/replays');
  await user.click('.badge', 'desync');
  await user.click('.desync a', 'Replay at this frame');
  await user.sees('.bar', `frame ${frame} of`);
  await user.sees('aside h2', '<script>');
  await user.sees('aside .desync tr', '9999');

  await user.click('[title="One frame back"]');
  await user.addressHas(`frame=${frame - 1}&`);
  await user.page.reload();
  await user.sees('.bar', `frame ${frame - 1} of`);
  await user.sees('aside h2', '<script>');
  await user.choose('[aria-label=Speed]', '16');
  await user.click('.primary', 'Play');
  await user.addressHas(`frame=${last}&`);
  await user.sees('.primary', 'Play');
});

browserTest('desyncs are filtered and paged', async (user, server) => {
  await server.start();
  const report = (frame) => {
    const fields = [{ name: frame === 1 ? 'gold' : 'health', server: 1, client: 2 }];
    return `${JSON.stringify({ room: 'old', player: 'ann', seat: 0, frame, fields, note: '' })}\n`;
  };
  server.write(
    'data/replays/old.desync.jsonl',
    Array.from({ length: 21 }, (_, i) => report(i + 1)).join(''),
  );
  await user.visit('/desyncs');
  await user.sees('.desync', 'time not recorded');
  await user.seesNo('.desync', 'gold');
  await user.click('button', 'Next page');
  await user.sees('.desync', 'gold');
  await user.click('button', 'First page');
  await user.sees('.desync', 'frame 21');
  await user.type('[name=search]', 'GOLD');
  await user.seesNo('.desync', 'health');
  await user.sees('.desync', 'gold');
});
