// Prints what is posted to it over HTTPS. Its key, certificate and port are files in the current folder.
const fs = require("fs");
const tls = { key: fs.readFileSync("receiver.key"), cert: fs.readFileSync("receiver.crt") };

const server = require("https").createServer(tls, (request, response) => {
  request.on("data", (piece) => fs.writeSync(1, piece));
  request.on("end", () => response.end());
});
server.listen(0, "127.0.0.1", () => fs.writeFileSync("port", `${server.address().port}`));
