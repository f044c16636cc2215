// As much of the package `ws` as pictl uses.

declare module "ws" {
  import type { Server } from "node:http";
  import type { Socket } from "node:net";

  interface Options {
    createConnection?: () => Socket;
    perMessageDeflate?: boolean;
    handshakeTimeout?: number;
    allowSynchronousEvents?: boolean;
  }

  export class WebSocket {
    constructor(address: string, options?: Options);
    on(event: "message", listener: (data: Buffer) => void): this;
    on(event: "open" | "close" | "error", listener: () => void): this;
    send(text: string): void;
    terminate(): void;
  }

  export class WebSocketServer {
    constructor(options: { server: Server; maxPayload: number });
    on(event: "connection", listener: (socket: WebSocket) => void): this;
  }
}
