// serve.js FOLDER PORT: serves a page and its scripts on loopback, and prints the port.
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join } from "node:path";

const [folder, port] = process.argv.slice(2);
const types = { ".html": "text/html", ".js": "text/javascript" };

const server = createServer(async (request, response) => {
  try {
    // A URL's path has had its dots resolved, so it cannot leave the folder.
    const path = new URL(request.url, "http://host").pathname.replace(/\/$/, "/index.html");
    const type = types[extname(path)];
    const body = await readFile(join(folder, type ? path : ""));
    response.writeHead(200, { "Content-Type": `${type}; charset=utf-8` }).end(body);
  } catch {
    response.writeHead(404).end();
  }
});
server.listen(Number(port), "127.0.0.1", () => console.log(server.address().port));
