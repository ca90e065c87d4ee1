import assert from 'node:assert/strict';
import fs from 'node:fs';
import { eventually } from './server.js';
import { browserTest } from './user.js';

const FOLDERS = ['--content', 'builtin', '--content', 'mine'];
const SHIPPED_NOTES = new URL('../../../configs/content/notes.json', import.meta.url);

const notesOf = (server) => JSON.parse(server.read('mine/notes.json'));

browserTest('a world is planned in notes, and then written', async (user, server) => {
  server.write('mine/notes.json', '{}');
  await server.start(...FOLDERS);
  await user.visit('/world');
  user.page.once('dialog', (dialog) => dialog.accept('isle'));
  await user.click('button', 'New world');
  await user.sees('aside', 'Only notes can be shown');
  await user.painted();
  await user.tabTo('button', 'Add note');
  await user.keys('{Enter}<img src=x>{Tab}route{Enter}');
  await user.sees('.bar', '1 note');
  assert.deepEqual(notesOf(server), {
    isle: [{ at: [0, 0], text: '<img src=x>', layer: 'route' }],
  });

  const { x, y, width, height } = await user.box('canvas');
  const { mouse } = user.page;
  await mouse.move(x + width / 2, y + height / 2 - 5);
  await mouse.down();
  await mouse.move(x + width / 2 + 100, y + height / 2 - 105, { steps: 3 });
  await mouse.up();
  const [east, north] = await eventually(
    () => notesOf(server).isle[0].at[0] && notesOf(server).isle[0].at,
  );
  assert.ok(east > 1 && Math.abs(east - north) < 0.2, `it is at ${east}, ${north}`);
  await user.seesNo('.note');

  await mouse.click(x + 50, y + 50, { count: 2 });
  await user.keys('second{Enter}');
  await user.sees('.bar', '2 notes');
  await user.click('.row', '<img src=x>');
  await user.screenshot('note');
  await user.click('button', 'Remove');
  await user.sees('.bar', '1 note');
  assert.equal(notesOf(server).isle[0].text, 'second');

  const guid = Number((await user.texts('.guid code'))[0]);
  server.write('mine/worlds.json', {
    isle: { entities: [{ guid, template: 'wolf', at: [0, 0] }] },
  });
  await user.sees('.bar', '1 entity');
  await user.sees('.guid', String(guid + 1));
  server.write('mine/worlds.json', '{');
  await user.sees('.report', 'worlds.json:1');
  await user.sees('.bar', '1 entity');
  await user.seesNo('.guid');
});

browserTest('no edit is lost when the file is changed by hand meanwhile', async (user, server) => {
  const [a, b] = [
    { at: [1, 2], text: 'a' },
    { at: [3, 4], text: 'b', note: 'kept' },
  ];
  server.write('mine/notes.json', { arena: [a] });
  await server.start(...FOLDERS);
  await user.visit('/world?world=arena');
  await user.click('[data-key=Notes] .row');
  await user.type('[name=text]', 'from the page');
  server.write('mine/notes.json', { arena: [b, a] });
  await user.keys('{Enter}');
  await user.seesNo('.note');
  assert.deepEqual(notesOf(server).arena, [b, { ...a, text: 'from the page' }]);

  await user.click('.row', 'from the page');
  await user.type('[name=text]', 'mine');
  await user.visit('/rooms');
  server.write('mine/notes.json', { arena: [{ ...a, text: 'theirs' }] });
  await user.visit('/world?world=arena');
  await user.sees('.note .error', 'changed in its file');
  await user.click('button', 'Save');
  await user.seesNo('.note');
  assert.deepEqual(
    notesOf(server).arena.map((it) => it.text),
    ['theirs', 'mine'],
  );
});

browserTest('copied notes are shown once, and a misspelt world is named', async (user, server) => {
  await server.start();
  await user.visit('/world');
  await user.sees('aside', 'To edit notes');
  await user.seesNo('button', 'Add note');
  const shipped = await user.texts('[data-key=Notes] .row');

  await server.kill();
  const { valley } = JSON.parse(fs.readFileSync(SHIPPED_NOTES));
  server.write('mine/notes.json', { valley, valey: [{ at: [0, 0], text: 'lost' }] });
  await server.start(...FOLDERS);
  await user.sees('.report', "'valey', which is no world; did you mean 'valley'?");
  assert.deepEqual(await user.texts('[data-key=Notes] .row'), shipped);
  await user.choose('[aria-label=World]', 'valey');
  await user.sees('.row', 'lost');
});
