// Prints the answer to `players`, page by page, through npm's rcon-client in the current folder.
const { Rcon } = require(`${process.cwd()}/node_modules/rcon-client`);

async function main() {
  const password = process.env.LOCKSTEP_RCON_PASSWORD;
  const rcon = await Rcon.connect({ host: "127.0.0.1", port: +process.argv[2], password, timeout: 100000 });
  let page = await rcon.send("players");
  while (page.includes("send 'more'")) {
    console.log(page);
    page = await rcon.send("more");
  }
  console.log(page);
  await rcon.end();
}

// Node also exits when a promise is left waiting for ever, and that is no success.
process.exitCode = 1;
main().then(() => (process.exitCode = 0));
