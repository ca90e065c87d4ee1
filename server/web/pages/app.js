// The frame around the pages: shows the one that the address names, and watches the server.

import { explain, LIMIT_MS, token } from './api.js';
import { showConsole } from './console.js';
import { showDesyncs } from './desyncs.js';
import { brand, button, empty, link, make } from './dom.js';
import { showLive } from './live.js';
import { showMatches } from './matches.js';
import { banner, Requests } from './requests.js';
import { showRooms } from './rooms.js';
import { showServers } from './servers.js';
import { shell } from './shell.js';
import { showSignIn } from './signin.js';
import { showViewer } from './viewer.js';
import { Visit } from './visit.js';
import { showWorld } from './world.js';

/** @typedef {(visit: Visit) => Promise<void> | void} Page */

/** @type {{path: string, title: string, all: Page, one?: Page}[]} */
const sections = [
  { path: 'rooms', title: 'Rooms', all: showRooms, one: showLive },
  { path: 'replays', title: 'Matches', all: showMatches, one: showViewer },
  { path: 'desyncs', title: 'Desyncs', all: showDesyncs },
  { path: 'servers', title: 'Servers', all: showServers },
  { path: 'console', title: 'Console', all: showConsole },
  { path: 'world', title: 'Map', all: showWorld },
];

const PING_PAUSE_MS = 1000;

const links = sections.map(({ path, title }) => link(`/${path}`, title));
const header = make(
  'header',
  '',
  brand(),
  make('nav', '', ...links),
  button({ className: 'quiet' }, signOut, 'Sign out'),
);

/** @type {Requests | undefined} Lasts from signing in to signing out. */
let session;
/** @type {Visit | undefined} */
let visit;

/** @param {Parameters<typeof showSignIn>[1]} start */
function signIn(start) {
  visit?.end();
  session?.end();
  session = visit = undefined;
  token.forget();
  showSignIn(show, start);
}

function signOut() {
  shell.forget();
  signIn({});
}

function startSession() {
  session = new Requests();
  session.poll(PING_PAUSE_MS, async (requests) => {
    await requests.get('pages/ping', { limitMs: LIMIT_MS.ping });
  });
  document.body.replaceChildren(header, banner);
}

/** A link may sign in with #token=TOKEN, which a browser sends nowhere. */
function takeTokenFromAddress() {
  if (!location.hash.startsWith('#token=')) return '';
  const given = new URLSearchParams(location.hash.slice(1).replaceAll('+', '%2B')).get('token');
  history.replaceState(null, '', location.pathname);
  return given ?? '';
}

async function show() {
  const given = takeTokenFromAddress();
  if (given || !token.get()) return signIn({ given });
  if (!session) startSession();
  visit?.end();
  visit?.main.remove();
  visit = new Visit();

  const { main, id, section: path } = visit;
  const section = sections.find((each) => each.path === path) ?? sections[0];
  const page = (/^[\w-]+$/.test(id) && section.one) || section.all;
  links.forEach((it, i) => it.setAttribute('aria-current', String(sections[i] === section)));
  document.title = `${page === section.one ? id : section.title} · Lockstep`;
  document.body.append(main);
  main.focus();
  try {
    await page(visit);
  } catch (error) {
    main.className = '';
    main.replaceChildren(empty('This cannot be shown', explain(error)));
  }
}

token.onrefused = (refused) => signIn({ refused });
addEventListener('hashchange', show);
show();
