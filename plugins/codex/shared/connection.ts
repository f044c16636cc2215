// A connection of our own to the shared server.

import { realpath } from "node:fs/promises";
import { createConnection } from "node:net";
import { WebSocket } from "ws";
import { nodeHost as host } from "../../node/host.ts";
import { attempt } from "../../runtime/error-log.ts";
import { VERSION } from "../../runtime/install.ts";
import type { Message } from "../api.d.ts";
import { Server } from "../server.ts";

/** Large, frequent, and no part of a status. */
const UNWANTED = [
  "item/commandExecution/outputDelta",
  "item/reasoning/summaryTextDelta",
  "item/reasoning/textDelta",
  "turn/diff/updated",
];

export interface Connection {
  server: Server;
  isOpen(): boolean;
}

/** `hear` gets the server's notifications and requests. */
export async function connect(path: string, hear: (message: Message) => void): Promise<Connection> {
  // The link's own path may be too long for a socket's.
  const real = await realpath(path);
  const socket = new WebSocket("ws://localhost/", {
    createConnection: () => createConnection(real),
    perMessageDeflate: false,
    handshakeTimeout: 30_000,
    // Whoever awaits an answer must go on before the next message is heard.
    allowSynchronousEvents: false,
  });
  const server = new Server(host, (message) => socket.send(JSON.stringify(message)));
  let isOpen = true;
  socket.on("message", (data) => {
    attempt("message", () => {
      const message = JSON.parse(data.toString()) as Message;
      if (!server.receive(message)) hear(message);
    });
  });
  await new Promise<void>((resolve, reject) => {
    socket.on("open", resolve).on("error", () => undefined);
    socket.on("close", () => {
      isOpen = false;
      server.end();
      reject(new Error("the server has hung up"));
    });
  });
  await server.request("initialize", {
    clientInfo: { name: "pictl", version: VERSION },
    capabilities: { experimentalApi: true, optOutNotificationMethods: UNWANTED },
  });
  socket.send(JSON.stringify({ method: "initialized" }));
  return { server, isOpen: () => isOpen };
}

export async function listensAt(path: string): Promise<boolean> {
  const channel = await realpath(path)
    .then((real) => host.connect(real))
    .catch(() => undefined);
  channel?.close();
  return channel !== undefined;
}
