import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { eventually, Server } from './server.js';
import { browserTest } from './user.js';

const POSTGRES = new URL('../../../tools/postgres.sh', import.meta.url).pathname;

/** Gives `body` the URL of a PostgreSQL, which lasts until it returns. */
async function withDatabase(body) {
  const script = `source "$0"; trap remove_postgres EXIT
    create_postgres -c fsync=off && echo "$database_url" && read`;
  const shell = spawn('bash', ['-c', script, POSTGRES], { stdio: ['pipe', 'pipe', 'inherit'] });
  const ended = once(shell, 'exit');
  let url = '';
  shell.stdout.on('data', (text) => (url += text));
  try {
    await body(await eventually(() => url.endsWith('\n') && url.trim()));
  } finally {
    shell.stdin.end();
    await ended;
  }
}

browserTest("a member lists the fleet, follows a move and plays another's match", (user, server) =>
  withDatabase(async (url) => {
    const other = new Server();
    server.database = other.database = url;
    try {
      await server.start();
      await other.start();
      const { room } = await other.play(['ann'], {}, '--cheat', '1');
      await user.visit('/servers');
      await user.sees('.members tr', 'this one');
      await user.click('.members summary', '1 room');
      await user.sees('.members code', room);
      await user.screenshot('members-1280');
      await user.page.setViewport({ width: 360, height: 640 });
      await user.screenshot('members-360');
      await other.event('desync');

      await user.visit(`/rooms/${room}`);
      await user.sees('.empty', 'not here just now');
      await other.command(room, 'move');
      await user.sees('.row', 'ann');
      await server.command(room, 'move');
      await user.sees('.bar .badge', 'not here');
      await other.command(room, 'move');
      await user.sees('.bar .badge', 'playing');
      await server.command(room, 'move');
      await eventually(async () => (await other.rooms()).includes(room));
      await other.command(room, 'close');
    } finally {
      await other.end();
    }
    await user.visit('/desyncs');
    await user.click('.desync a', 'Replay at this frame');
    await user.sees('aside .desync tr', '9999');
  }),
);
