// Signs in, and shows the page that the address names: #/SECTION/ID?QUERY.

import { events, explain, token } from './api.js';
import { showConsole } from './console.js';
import { showDesyncs } from './desyncs.js';
import { button, code, empty, link, make } from './dom.js';
import { showLive } from './live.js';
import { showReplays } from './replays.js';
import { showRooms } from './rooms.js';
import { showViewer } from './viewer.js';
import { showWorld } from './world.js';

/** @typedef {(visit: Visit) => Promise<void>} Page */

/** @type {{path: string, title: string, all: Page, one?: Page}[]} */
const sections = [
  { path: 'rooms', title: 'Rooms', all: showRooms, one: showLive },
  { path: 'replays', title: 'Replays', all: showReplays, one: showViewer },
  { path: 'desyncs', title: 'Desyncs', all: showDesyncs },
  { path: 'console', title: 'Console', all: showConsole },
  { path: 'world', title: 'World map', all: showWorld },
];

const trouble = make('div', { id: 'trouble', hidden: true });
trouble.setAttribute('role', 'alert');
let leaving = new AbortController();

const brand = () => make('span', 'brand', make('img', { src: 'icon.svg', alt: '' }), 'Lockstep');

/** @param {string} complaint */
function showSignIn(complaint) {
  leaving.abort();
  token.forget();
  const input = make('input', { type: 'password', id: 'token', required: true });
  const onsubmit = (/** @type {Event} */ event) => {
    event.preventDefault();
    token.set(input.value);
    show();
  };
  const form = make(
    'form',
    { className: 'card sign-in', onsubmit },
    brand(),
    make('label', { htmlFor: 'token' }, 'Admin token'),
    input,
    complaint && make('p', 'error', complaint),
    make('button', 'primary', 'Sign in'),
    make(
      'p',
      'dim',
      'It is ',
      code('LOCKSTEP_ADMIN_TOKEN'),
      ', or the file ',
      code('admin.token'),
      " in the server's data folder.",
    ),
  );
  document.title = 'Sign in · Lockstep';
  document.body.replaceChildren(form);
  input.focus();
}

/** @param {string} current */
function makeHeader(current) {
  const links = sections.map(({ path, title }) => {
    const anchor = link(`/${path}`, title);
    if (path === current) anchor.setAttribute('aria-current', 'page');
    return anchor;
  });
  const signOut = button({ key: 'sign-out', className: 'quiet' }, () => showSignIn(''), 'Sign out');
  return make('header', '', brand(), make('nav', '', ...links), signOut);
}

/** A link may sign in with #token=TOKEN, which a browser sends nowhere. */
function takeTokenFromAddress() {
  const given = /^#token=(.+)/.exec(location.hash);
  if (!given) return;
  token.set(new URLSearchParams(`token=${given[1].replaceAll('+', '%2B')}`).get('token') ?? '');
  history.replaceState(null, '', location.pathname);
}

async function show() {
  takeTokenFromAddress();
  if (!token.get()) return showSignIn('');
  leaving.abort();
  leaving = new AbortController();
  const { signal } = leaving;

  const [path, query] = location.hash.split('?');
  const [, name, id = ''] = path.split('/');
  const section = sections.find((each) => each.path === name) ?? sections[0];
  const page = (/^[\w-]+$/.test(id) && section.one) || section.all;
  const main = make('main');
  trouble.hidden = true;
  document.title = `${page === section.one ? id : section.title} · Lockstep`;
  document.body.replaceChildren(makeHeader(section.path), trouble, main);
  try {
    await page({ main, id, query: new URLSearchParams(query), signal });
  } catch (error) {
    if (signal.aborted) return;
    main.className = '';
    main.replaceChildren(empty('This cannot be shown', explain(error)));
  }
}

const detailOf = (/** @type {Event} */ event) => /** @type {CustomEvent} */ (event).detail;

events.addEventListener('refused', (event) =>
  showSignIn(
    detailOf(event) === 403
      ? "That is the backend's token. These pages need the admin's."
      : 'The server does not accept that token.',
  ),
);
events.addEventListener('trouble', (event) => {
  trouble.textContent = `${detailOf(event)} Trying again.`;
  trouble.hidden = false;
});
events.addEventListener('calm', () => (trouble.hidden = true));
addEventListener('hashchange', show);
show();
