// The WebSocket beneath ../wasm/link.c.
import type { Core, Functions, Pointer } from "./core.js";

const NOTHING = -1;
const NO_GOOD = -2;

export type SocketClass = new (url: string) => WebSocket;

/** HOST:PORT has TLS if the page has, since a browser would otherwise refuse it. */
export function urlOf(server: string): string | undefined {
  const secure = typeof location !== "undefined" && location.protocol === "https:";
  const port = /:\d+$/.test(server) ? "" : ":7777";
  const text = server.includes("/") ? server : `${secure ? "wss" : "ws"}://${server}${port}`;
  try {
    const url = new URL(text);
    return /^wss?:$/.test(url.protocol) && !url.hash ? url.href : undefined;
  } catch {
    return undefined;
  }
}

export class Socket {
  #firstUrl: string | undefined;
  #url = "";
  #socket: WebSocket | undefined;
  #unsent: Uint8Array[] = [];
  #arrived: unknown[] = [];
  #taken = 0;

  constructor(
    private readonly socketClass: SocketClass,
    private readonly onArrival: () => void,
  ) {}

  imports(core: Core): Functions {
    return {
      aim: (server: Pointer) => {
        const url = server ? urlOf(core.text(server)) : this.#firstUrl;
        this.#firstUrl ??= url;
        this.#url = url ?? this.#url;
        return url !== undefined;
      },
      open: () => {
        this.#open();
      },
      send: (_: Pointer, at: Pointer, size: number) => {
        this.#unsent.push(core.bytes(at, size).slice());
        this.#flush();
      },
      next: (to: Pointer, capacity: number) => this.#next(core.bytes(to, capacity)),
      close: () => {
        this.close();
      },
    };
  }

  close(): void {
    if (this.#socket) {
      this.#socket.onopen = this.#socket.onmessage = null;
      this.#socket.close();
    }
    this.#socket = undefined;
    this.#unsent = [];
    this.#arrived = [];
    this.#taken = 0;
  }

  #open(): void {
    const socket = (this.#socket = new this.socketClass(this.#url));
    socket.binaryType = "arraybuffer";
    socket.onerror = () => undefined; // it then closes, which is all that a browser tells
    socket.onopen = () => {
      this.#flush();
    };
    socket.onmessage = ({ data }) => {
      this.#arrived.push(data);
      this.onArrival();
    };
  }

  #flush(): void {
    const socket = this.#socket;
    if (!socket || socket.readyState !== socket.OPEN) return;
    for (const message of this.#unsent.splice(0)) socket.send(message);
  }

  #next(to: Uint8Array): number {
    if (this.#taken === this.#arrived.length) {
      this.#arrived.length = this.#taken = 0;
      return this.#socket && this.#socket.readyState !== this.#socket.CLOSED ? NOTHING : NO_GOOD;
    }
    const message = this.#arrived[this.#taken++];
    if (!(message instanceof ArrayBuffer) || message.byteLength > to.length) return NO_GOOD;
    to.set(new Uint8Array(message));
    return message.byteLength;
  }
}
