import assert from 'node:assert/strict';
import { browserTest } from './user.js';

/** A server with something on each page, and each page's name, address and last part to come. */
async function populate(server) {
  server.write('mine/notes.json', '{}');
  await server.start('--content', 'builtin', '--content', 'mine');
  const names = ['Ann', 'a-player-with-a-very-long-name-1', '李雷', 'Dan', 'Eve'];
  const ended = await server.play(names, { world: 'valley' }, '--cheat', '1');
  const { frame } = await server.event('desync');
  await server.command(ended.room, 'close');
  const { room } = await server.play(names.slice(0, 3), { world: 'valley' });
  await server.command(room, 'pause');
  return [
    ['rooms', '/rooms', '.room'],
    ['live', `/rooms/${room}`, '.row'],
    ['matches', '/replays', '.matches'],
    ['replay', `/replays/${ended.room}`, 'button.row[data-key^=seat]'],
    ['desync', `/replays/${ended.room}?frame=${frame}&select=seat+0`, 'dl'],
    ['desyncs', '/desyncs', '.desync'],
    ['servers', '/servers', '.empty'],
    ['console', `/console?room=${room}&seat=0`, '.log'],
    ['map', '/world', '.row'],
  ];
}

/** Runs in the page: what sticks out of the window or of its card, or is squeezed. */
function faultsOfLayout() {
  const boxOf = (selector) => document.querySelector(selector)?.getBoundingClientRect();
  const all = (selector) => [...document.querySelectorAll(selector)];
  const sticksOut = (it) => it.getBoundingClientRect().right > innerWidth + 1;
  const [map, bar, timeline] = ['canvas', '.bar', '.timeline'].map(boxOf);
  return [
    ...all('nav a, header button, .bar > *, .filters > *').filter(sticksOut),
    ...all('html, nav, main, .card, aside .scroll').filter(
      (it) => it.scrollWidth > it.clientWidth + 1,
    ),
    ...all('.facts').filter((it) => it.offsetWidth < 200),
    ...(map && map.height < 2 * bar.height ? all('canvas') : []),
    ...(timeline?.width < 250 ? all('.timeline') : []),
  ].map((it) => `${it.tagName}.${it.className}`);
}

browserTest('every page fits a desk and a phone, where the map pinches', async (user, server) => {
  const pages = await populate(server);
  for (const [width, height] of [
    [1280, 800],
    [412, 780],
    [360, 640],
  ]) {
    await user.page.setViewport({ width, height });
    for (const [name, address, selector] of pages) {
      await user.visit(address);
      await user.sees(selector);
      if (name === 'console') await user.keys('players{Enter}');
      await user.seesNo('.log', 'Waiting');
      await user.screenshot(`${name}-${width}`);
      assert.deepEqual(await user.page.evaluate(faultsOfLayout), [], `${name} at ${width} px`);
    }
  }

  const gridOf = () =>
    Number(/grid ([\d.]+)/.exec(document.querySelector('.readout').textContent)?.[1]);
  await user.painted();
  const before = await user.until(gridOf);
  const { y, height } = await user.box('canvas');
  const middle = Math.round(y + height / 2);
  const left = await user.page.touchscreen.touchStart(170, middle);
  const right = await user.page.touchscreen.touchStart(190, middle);
  await left.move(60, middle);
  await right.move(300, middle);
  await left.end();
  await right.end();
  await user.until(`(${gridOf})() <= ${before / 5}`);
  await user.click('button', 'Add note');
  await user.screenshot('note-360');
  assert.deepEqual(await user.page.evaluate(faultsOfLayout), []);
});

browserTest('every page works with the keyboard alone', async (user, server) => {
  await populate(server);
  await user.signIn();
  const press = async (selector, text) => {
    await user.tabTo(selector, text);
    await user.keys('{Enter}');
  };
  const hasFocus = (selector) => user.until((it) => document.activeElement.matches(it), selector);

  await press('a', 'Live map');
  await press('.row', 'Ann');
  await hasFocus('.details button');
  await user.keys('{Enter}');
  await hasFocus('[data-key="seat 0"]');
  await user.painted();
  await press('canvas');
  await user.sees('aside h2', 'Ann');

  await press('.bar a', 'Console');
  await hasFocus('#command');
  await user.sees('#seat', 'Ann');
  await user.tabTo('#seat');
  await user.keys('{ArrowDown}');
  await user.addressHas('seat=0');
  await user.tabTo('#command');
  await user.keys('drain');
  await user.sees('.hint', 'Open no more rooms');
  await user.type('#command', 'show{Tab}');
  await user.sees('.hint', 'show player');
  // A second Tab is left to the browser. It is stopped here, or the focus would leave the page.
  await user.page.evaluate(() => {
    const note = (event) => ((window.free = !event.defaultPrevented), event.preventDefault());
    addEventListener('keydown', note, { once: true });
  });
  await user.keys('{Tab}');
  await user.until(() => window.free);

  await press('nav a', 'Servers');
  await user.sees('h1', 'Workers');
  await press('nav a', 'Desyncs');
  await press('a', 'Replay at this frame');
  await user.sees('aside .desync');
  await user.tabTo('[type=range]');
  await user.keys('{Home}');
  await user.sees('.bar', 'frame 0 of');
  await user.tabTo('canvas');
  await user.keys(' ');
  await user.seesNo('.bar', 'frame 0 of');

  await press('nav a', 'Matches');
  await press('.matches a');
  await user.sees('.result');

  await press('nav a', 'Map');
  await press('.row', 'Start');
  await user.keys('{Tab}{Tab}');
  await hasFocus('[name=x]');
  await user.keys('12{Enter}');
  await hasFocus('canvas');
  const [shipped, moved] = JSON.parse(server.read('mine/notes.json')).valley;
  assert.deepEqual([shipped.hides, moved.at], [true, [12, 6]]);
});
