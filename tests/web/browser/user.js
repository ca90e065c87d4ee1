// A person at a real browser: Chromium, or Firefox if $BROWSER_KIND is `firefox`.

import assert from 'node:assert/strict';
import path from 'node:path';
import { after, test } from 'node:test';
import puppeteer from 'puppeteer-core';
import { eventually, Server, TOKEN } from './server.js';

// Neither looks up any name, so neither leaves this machine.
const LAUNCHES = {
  chromium: {
    browser: 'chrome',
    executablePath: process.env.CHROMIUM ?? '/usr/bin/chromium',
    args: [
      '--no-sandbox', // which cannot start as root, or in most containers
      '--no-proxy-server',
      '--disable-gpu',
      '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
    ],
  },
  firefox: {
    browser: 'firefox',
    executablePath: process.env.FIREFOX ?? '/usr/bin/firefox-esr',
    extraPrefsFirefox: { 'network.dns.disabled': true, 'network.proxy.type': 0 },
  },
};

const kind = process.env.BROWSER_KIND ?? 'chromium';
const browser = await puppeteer.launch(LAUNCHES[kind]);
after(() => browser.close());

/** Runs in the page. */
const findShown = (selector, text) =>
  [...document.querySelectorAll(selector)].find(
    (it) => it.getClientRects().length > 0 && it.textContent.includes(text),
  );

class User {
  constructor(page, server) {
    this.page = page;
    this.server = server;
  }

  async signIn(http = this.server.http) {
    await this.page.goto(`http://${http}/#token=${TOKEN}`);
    await this.sees('nav');
  }

  /** Follows a link to that page, after signing in if need be. */
  async visit(address) {
    if (this.page.url() === 'about:blank') await this.signIn();
    await this.page.evaluate(async (hash) => {
      if (location.hash === hash) return;
      const changed = new Promise((resolve) => addEventListener('hashchange', resolve));
      location.hash = hash;
      await changed;
    }, `#${address}`);
  }

  /** Waits until `probe`, which runs in the page, gives something truthy. */
  until(probe, ...args) {
    const text = () => this.page.evaluate(() => `${location.hash} ${document.body.innerText}`);
    const lastLine = String(probe).split('\n').pop();
    return eventually(
      () => this.page.evaluate(probe, ...args),
      async () => `${lastLine} ${args}, on ${(await text()).replace(/\s+/g, ' ').slice(0, 1500)}`,
    );
  }

  finder(selector, text = '') {
    return `(${findShown})(${JSON.stringify(selector)}, ${JSON.stringify(text)})`;
  }

  sees(selector, text) {
    return this.until(`!!${this.finder(selector, text)}`);
  }

  seesNo(selector, text) {
    return this.until(`!${this.finder(selector, text)}`);
  }

  addressHas(part) {
    return this.until((it) => location.hash.includes(it), part);
  }

  async find(selector, text) {
    await this.sees(selector, text);
    return this.page.evaluateHandle(this.finder(selector, text));
  }

  texts(selector) {
    return this.page.$$eval(selector, (all) => all.map((it) => it.textContent));
  }

  value(selector) {
    return this.page.$eval(selector, (it) => it.value);
  }

  async box(selector, text) {
    return (await this.find(selector, text)).boundingBox();
  }

  async click(selector, text) {
    await (await this.find(selector, text)).click();
  }

  async choose(selector, value) {
    await this.until((it) => !!document.querySelector(it), `${selector} [value="${value}"]`);
    await this.page.select(selector, value);
  }

  /** Types at the focus. {Enter} and the like are those keys. */
  async keys(text) {
    for (const [, key, plain] of text.matchAll(/\{(\w+)\}|([^{]+)/g))
      await (key ? this.page.keyboard.press(key) : this.page.keyboard.type(plain));
  }

  /** Replaces what the field holds. */
  async type(selector, text) {
    await (await this.find(selector)).evaluate((it) => (it.focus(), it.select()));
    await this.keys(text);
  }

  /** Presses Tab until that element has the focus. */
  async tabTo(selector, text) {
    const wanted = await this.find(selector, text);
    const isBehind = (it) =>
      document.activeElement.compareDocumentPosition(it) === Node.DOCUMENT_POSITION_PRECEDING;
    const back = await wanted.evaluate(isBehind);
    if (back) await this.page.keyboard.down('Shift');
    for (let left = 60; !(await wanted.evaluate((it) => it === document.activeElement)); left--) {
      assert.ok(left > 0, `Tab does not reach ${selector} ${text}`);
      await this.keys('{Tab}');
    }
    if (back) await this.page.keyboard.up('Shift');
  }

  /** Waits until the page has drawn what it was about to. */
  painted() {
    return this.page.evaluate(() => new Promise(requestAnimationFrame));
  }

  /** Waits until the map has, or lacks, a pixel of just that colour. */
  seesColor(color, wanted = true) {
    const probe = (hex, has) => {
      const canvas = document.querySelector('canvas');
      if (!canvas) return false;
      const { data } = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);
      const bytes = [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16));
      const [pixel] = new Uint32Array(new Uint8Array([...bytes, 255]).buffer);
      return new Uint32Array(data.buffer).includes(pixel) === has;
    };
    return this.until(probe, color, wanted);
  }

  /** Saves a picture, if $SCREENSHOTS names a folder. */
  async screenshot(name) {
    const folder = process.env.SCREENSHOTS;
    if (folder) await this.page.screenshot({ path: path.join(folder, `${kind}-${name}.png`) });
  }
}

/** A test with a new tab and a new server, which also fails if a script throws. */
export function browserTest(name, body) {
  test(`${kind}: ${name}`, async () => {
    const server = new Server();
    const page = await browser.newPage();
    const errors = [];
    page.on('pageerror', (error) => errors.push(error.message));
    page.on('console', (it) => /Content.Security.Policy/.test(it.text()) && errors.push(it.text()));
    try {
      await page.setViewport({ width: 1280, height: 800 });
      await body(new User(page, server), server);
      assert.deepEqual(errors, []);
    } catch (error) {
      if (errors.length > 0) console.error(errors);
      throw error;
    } finally {
      await server.end();
      await page.close();
    }
  });
}
