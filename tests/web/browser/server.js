// A real daemon and its bots, in a folder of their own.

import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

export const PROGRAMS = path.resolve(process.env.LOCKSTEP_BIN ?? 'build/tools');
export const TOKEN = 'for-admins';
export const BACKEND_TOKEN = 'for-backends';

/** Waits until `probe` gives something truthy, and gives that. The limit only ends a hang. */
export async function eventually(probe, describe = () => String(probe)) {
  for (const limit = Date.now() + 40_000; Date.now() < limit; await sleep(25)) {
    const value = await probe();
    if (value) return value;
  }
  assert.fail(`gave up waiting for ${await describe()}`);
}

export class Server {
  folder = fs.mkdtempSync(path.join(tmpdir(), 'lockstep-pages-'));
  children = [];
  /** The URL of a fleet to join. */
  database = '';

  run(program, args) {
    const { LOCKSTEP_DATABASE_URL, AGONES_SDK_HTTP_PORT, ...env } = process.env;
    if (this.database) env.LOCKSTEP_DATABASE_URL = this.database;
    const child = spawn(path.join(PROGRAMS, program), args, {
      cwd: this.folder,
      env: { ...env, LOCKSTEP_ADMIN_TOKEN: TOKEN, LOCKSTEP_BACKEND_TOKEN: BACKEND_TOKEN },
      stdio: ['ignore', 'ignore', 'pipe'],
    });
    child.log = '';
    child.stderr.on('data', (text) => (child.log += text));
    child.ended = once(child, 'exit');
    this.children.push(child);
    return child;
  }

  /** After the first time it takes the same HTTP port. A busy machine drops no room or player. */
  async start(...flags) {
    const usual = `--data data --log json --listen 127.0.0.1:0 --http ${this.http ?? '127.0.0.1:0'}
      --max-load 100 --start-wait 1h --silence 1h --grace 1h --checksum-every 5`;
    this.daemon = this.run('lockstepd', [...usual.split(/\s+/), ...flags]);
    ({ http: this.http } = await this.event('listening'));
  }

  async kill() {
    this.daemon.kill('SIGKILL');
    await this.daemon.ended;
  }

  async end() {
    for (const child of this.children) child.kill('SIGKILL');
    await Promise.all(this.children.map((child) => child.ended));
    fs.rmSync(this.folder, { recursive: true, force: true });
  }

  /** Waits for the first such event in the log. */
  event(name) {
    const lines = () => this.daemon.log.split('\n').slice(0, -1);
    const find = () => lines().find((line) => line.includes(`"event":"${name}"`));
    return eventually(find, () => `${name} in ${this.daemon.log}`).then(JSON.parse);
  }

  async api(route, body) {
    const response = await fetch(`http://${this.http}/v1/${route}`, {
      method: body ? 'POST' : 'GET',
      headers: { Authorization: `Bearer ${TOKEN}`, Connection: 'close' },
      body: body && JSON.stringify(body),
    });
    const answer = await response.json();
    assert.ok(response.ok, answer.error);
    return answer;
  }

  /** Gives {room, tickets}. */
  open(players, more = {}) {
    return this.api('rooms', { players, world: 'empty', ...more });
  }

  bots(tickets, ...flags) {
    return this.run('lockstep', ['bots', ...tickets.map((it) => `--ticket=${it}`), ...flags]);
  }

  /** Opens a room, and waits until bots play all its seats. */
  async play(players, more, ...flags) {
    const { room, tickets } = await this.open(players, more);
    const bots = this.bots(Object.values(tickets), ...flags);
    await eventually(async () => (await this.states(room)).every((it) => it === 'playing'));
    return { room, bots };
  }

  command(room, command, seat) {
    return this.api('command', { room, command, seat });
  }

  async states(room) {
    return (await this.api(`rooms/${room}`)).players.map((player) => player.state);
  }

  async rooms() {
    return (await this.api('rooms')).rooms.map((it) => it.room);
  }

  read(name) {
    return fs.readFileSync(path.join(this.folder, name), 'utf8');
  }

  /** As an editor saves: whole, or not at all. */
  write(name, content) {
    const file = path.join(this.folder, name);
    const temporary = path.join(this.folder, '.saving');
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(temporary, typeof content === 'string' ? content : JSON.stringify(content));
    fs.renameSync(temporary, file);
  }
}
