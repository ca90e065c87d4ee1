// chromium.js coins|puck URL [freeze]: plays that page in headless Chromium, and prints how it went.
// After a freeze, it makes the file caught-up once it has. A cheat at puck stays until there is a file
// named judged, since its state may still be on its way to the referee.
import { execFileSync } from "node:child_process";
import { existsSync, writeFileSync } from "node:fs";
import { setTimeout } from "node:timers/promises";

import { chromium } from "playwright-core";

const [game, url, freeze] = process.argv.slice(2);
const browser = await chromium.launch({
  executablePath: execFileSync("which", ["chromium"], { encoding: "utf8" }).trim(),
  args: ["--no-proxy-server"],
});

async function open() {
  const page = await browser.newPage({ viewport: { width: 640, height: 480 } });
  page.setDefaultTimeout(120_000);
  page.on("pageerror", (error) => {
    console.error(error);
    process.exit(1);
  });
  await page.goto(url);
  return page;
}

async function playCoins() {
  const page = await open();
  const until = (test) => page.waitForFunction(test, undefined, { polling: 50 });
  if (freeze) {
    // As a phone does to a tab that it does not show: no script runs at all.
    await until("globalThis.client?.status.frame > 10");
    const tools = await page.context().newCDPSession(page);
    const frame = await page.evaluate("client.status.frame");
    await tools.send("Debugger.enable");
    await tools.send("Debugger.pause");
    await setTimeout(4000);
    await tools.send("Debugger.disable");
    await until(`client.status.frame > ${frame + 300} && client.status.buffered < 10`);
    writeFileSync("caught-up", "");
  }
  await until("/ended|failed/.test(globalThis.client?.status.state)");
  return page.evaluate("client.status");
}

async function playPuck() {
  const [ann, bob] = [await open(), await open()];
  await bob.getByText("Rival", { exact: true }).waitFor();
  await ann.locator("#lag").fill("60");
  await ann.locator("#banner:empty").waitFor({ state: "attached" });
  await ann.keyboard.down("KeyW");
  await bob.locator("#rollbacks", { hasText: /[1-9]/ }).waitFor();
  await ann.keyboard.press("KeyC");
  await ann.getByText("caught you").waitFor();
  while (!existsSync("judged")) await setTimeout(50);
  return { honest: await bob.locator("#referee").textContent() };
}

try {
  console.log(JSON.stringify(await (game === "puck" ? playPuck() : playCoins())));
} finally {
  await browser.close();
}
