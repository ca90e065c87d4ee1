// Takes a token, and keeps it only once the server has said that it is the admin's.

import { LIMIT_MS, refusal, Refusal, token } from './api.js';
import { brand, code, make } from './dom.js';
import { banner, Requests } from './requests.js';

let attempt = new Requests();

/** @param {Refusal} refused */
const complaintOf = ({ status }) =>
  status === 403
    ? "That is the backend's token. These pages need the admin's."
    : 'The server does not accept that token.';

/**
 * @param {() => void} onsignedin
 * @param {{given?: string, refused?: Refusal}} start a token to try, or why the last was dropped
 */
export function showSignIn(onsignedin, { given, refused }) {
  const input = make('input', { type: 'password', id: 'token', required: true });
  const complaint = make('p', { className: 'error', role: 'alert' });
  complaint.textContent = refused ? complaintOf(refused) : '';
  const check = async (/** @type {string} */ bearer) => {
    attempt.end();
    attempt = new Requests();
    complaint.textContent = '';
    const answer = await attempt
      .get('pages/ping', { bearer, limitMs: LIMIT_MS.ping })
      .catch(refusal);
    if (answer instanceof Refusal) {
      complaint.textContent = complaintOf(answer);
      return input.select();
    }
    token.set(bearer);
    onsignedin();
  };
  const onsubmit = (/** @type {Event} */ event) => {
    event.preventDefault();
    check(input.value.trim());
  };
  const form = make(
    'form',
    { className: 'card sign-in', onsubmit },
    brand(),
    make('label', { htmlFor: 'token' }, 'Admin token'),
    input,
    complaint,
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
  document.body.replaceChildren(banner, form);
  input.focus();
  if (given) check(given.trim());
}
