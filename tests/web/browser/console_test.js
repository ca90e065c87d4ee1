import assert from 'node:assert/strict';
import { browserTest } from './user.js';

browserTest('a command for a room that has ended reaches no other', async (user, server) => {
  await server.start();
  const first = await server.open(['ann', 'bob']);
  await user.visit('/console');
  await user.choose('#seat', '1');
  const second = await server.open(['cat', 'dan']);
  await server.command(first.room, 'close');
  await user.sees('#room', 'ended');
  await user.type('#command', 'kick{Enter}help{Enter}rooms{Enter}');
  await user.sees('.log .bad', `no room '${first.room}' is open`);
  await user.sees('.log pre', 'List the open rooms');
  await user.sees('.log pre', second.room);

  await user.choose('#room', second.room);
  await user.type('#command', 'kick{Enter}');
  await user.sees('.log .bad', 'no player is chosen');
  await user.choose('#room', '');
  await user.type('#command', 'close{Enter}');
  await user.sees('.log .bad', 'no room is chosen');
  assert.deepEqual(await server.states(second.room), ['held', 'held']);
});

browserTest('a command that waits keeps the target that was shown', async (user, server) => {
  await server.start();
  const [first, second] = [await server.open(['ann']), await server.open(['bob', 'cat'])];
  await user.visit(`/console?room=${first.room}`);
  await user.sees('#room', second.room);
  server.daemon.kill('SIGSTOP');
  await user.type('#command', 'status{Enter}close{Enter}');
  await user.choose('#room', second.room);
  await user.type('#command', 'use cat{Enter}kick{Enter}use 0{Enter}');
  await user.visit('/rooms');
  server.daemon.kill('SIGCONT');
  await user.visit('/console');
  await user.sees('.log pre', 'kicked cat');
  assert.deepEqual(await server.rooms(), [second.room]);
  assert.deepEqual(await server.states(second.room), ['held', 'barred']);
});

browserTest('nothing is sent behind a command that had no answer', async (user, server) => {
  await server.start();
  await user.visit('/console');
  server.daemon.kill('SIGSTOP');
  await user.type('#command', 'status{Enter}drain{Enter}');
  await server.kill();
  await user.sees('.log .bad', 'may have run');
  await user.sees('.log .bad', 'Not sent');
});

browserTest('the console keeps its target, log and line', async (user, server) => {
  await server.start();
  const { room } = await server.open(['<script>', 'Old Tom', '0'], { world: 'valley' });
  await user.visit('/console');
  await user.choose('#seat', '1');
  await user.addressHas(`room=${room}&seat=1`);
  await user.type('#command', 'players{Enter}sia 1{Enter}');
  await user.sees('.log pre', '<script>');
  await user.seesNo('.log pre', 'Waiting');
  await user.click('nav a', 'Rooms');
  await user.click('nav a', 'Console');
  await user.addressHas(`room=${room}&seat=1`);
  await user.page.reload();
  await user.sees('.log pre', '<script>');
  await user.sees('#seat', 'Old Tom');
  assert.equal(await user.value('#seat'), '1');

  await user.type('#command', 'kick o');
  await user.sees('.hint', 'Remove a player');
  await user.keys('{ArrowUp}{ArrowUp}');
  assert.equal(await user.value('#command'), 'players');
  await user.keys('{ArrowDown}{ArrowDown}');
  assert.equal(await user.value('#command'), 'kick o');
  const completions = [
    ['kick o', 'kick "Old Tom" '],
    ['kick 0', 'kick 2 '],
    [`pause ${room[0]}`, `pause ${room} `],
    ['drai', 'drain '],
    ['spawn WOL', 'spawn wolf '],
    ['show group slu', 'show group sluice '],
    ['group sluice de', 'group sluice deactivate '],
    ['weather ra', 'weather rain '],
  ];
  for (const [typed, completed] of completions) {
    await user.type('#command', `${typed}{Tab}`);
    await user.until((it) => document.querySelector('#command').value === it, completed);
  }

  await user.click('button', 'Sign out');
  await user.signIn();
  await user.visit('/console');
  await user.seesNo('.log pre', '<script>');
});
