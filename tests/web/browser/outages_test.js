import assert from 'node:assert/strict';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import { BACKEND_TOKEN, eventually, TOKEN } from './server.js';
import { browserTest } from './user.js';

browserTest(
  "only the admin's token signs in, and only once it is checked",
  async (user, server) => {
    await server.start();
    await user.page.goto(`http://${server.http}/#/desyncs`);
    await user.type('#token', 'wrong{Enter}');
    await user.sees('.error', 'does not accept');
    await user.type('#token', `${BACKEND_TOKEN}{Enter}`);
    await user.sees('.error', "the backend's token");

    await server.kill();
    await user.type('#token', `${TOKEN}{Enter}`);
    await user.sees('#trouble', 'does not answer');
    await user.seesNo('nav');
    await server.start();
    await user.sees('h1', 'Desync reports');
    await user.seesNo('#trouble');
  },
);

browserTest(
  'a server that hangs is warned of, on a page that asks nothing',
  async (user, server) => {
    await server.start();
    await user.visit('/replays/none');
    await user.sees('.empty', 'This room is unknown');
    server.daemon.kill('SIGSTOP');
    await user.sees('#trouble', 'does not answer');
    server.daemon.kill('SIGCONT');
    await user.seesNo('#trouble');
  },
);

/** Stands between the browser and the daemon, and fails what `isDown` says. */
async function startProxy(server) {
  const proxy = http.createServer((request, response) => {
    if (proxy.isDown(request.url)) {
      proxy.failures++;
      return response.writeHead(502).end('Bad Gateway');
    }
    const { method, headers, url } = request;
    const onward = http.request(`http://${server.http}${url}`, { method, headers }, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
    );
    request.pipe(onward).on('error', () => response.destroy());
  });
  Object.assign(proxy, { isDown: () => false, failures: 0 });
  await once(proxy.listen(0, '127.0.0.1').unref(), 'listening');
  return proxy;
}

browserTest('each page that is opened in an outage recovers by itself', async (user, server) => {
  await server.start();
  const ended = await server.open(['ann']);
  await server.command(ended.room, 'close');
  const { room } = await server.open(['bob']);
  const proxy = await startProxy(server);
  await user.signIn(`127.0.0.1:${proxy.address().port}`);

  const pages = [
    [`/rooms/${room}`, '.bar', 'frame 0'],
    ['/rooms', '.room', 'bob'],
    ['/desyncs', '.empty', 'No one has been'],
    ['/servers', '.empty', 'No worker'],
    ['/console', '#seat', 'bob'],
    ['/world', '.row', 'sluice'],
    [`/replays/${ended.room}`, '.result', 'ann'],
    ['/replays', '.matches', 'ann'],
  ];
  for (const [address, selector, text] of pages) {
    proxy.isDown = (url) => !url.includes('ping');
    await user.visit(address);
    await user.sees('#trouble');
    proxy.isDown = () => false;
    await user.sees(selector, text);
    await user.seesNo('#trouble');
  }

  proxy.isDown = (url) => url.includes('results');
  await user.sees('#trouble');
  await user.sees('.matches', 'ann');
  proxy.isDown = (url) => url.includes('v1/replays');
  await user.visit(`/replays/${ended.room}`);
  await user.page.evaluate(() => {
    URL.createObjectURL = (file) => (window.file = file);
    HTMLAnchorElement.prototype.click = function () {
      window.saved = [this.download, window.file.size];
    };
  });
  await user.click('button', 'Download');
  await user.sees('#trouble');
  proxy.isDown = () => false;
  const name = `${ended.room}.lsr`;
  const { size } = fs.statSync(`${server.folder}/data/replays/${name}`);
  assert.deepEqual(await user.until(() => window.saved), [name, size]);
  await user.seesNo('button', 'Downloading');
  await user.seesNo('#trouble');

  await user.visit('/console');
  await user.type('#command', 'help{Enter}');
  await user.sees('.log pre', 'List the open rooms');
  Object.assign(proxy, { isDown: (url) => url.includes('command'), failures: 0 });
  await user.type('#command', 'close{Enter}');
  await user.sees('.log .bad', 'may have run');
  proxy.isDown = () => false;
  await user.type('#command', 'rooms{Enter}');
  await eventually(async () => (await user.texts('.log pre')).pop().includes(room));
  assert.equal(proxy.failures, 1);
});
