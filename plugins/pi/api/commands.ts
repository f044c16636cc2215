// Slash commands. One whose name another extension or a prompt template has is `/pictl:NAME`.
//
// Pi lets only a command switch sessions. An event handler that has to switch therefore defers the
// work: it sends one of our commands with a random ticket, and that command runs the work instead.

import type { ExtensionAPI, ExtensionCommandContext } from "@earendil-works/pi-coding-agent";
import { messageOf } from "../../runtime/errors.ts";
import { notify, type NoticeLevel } from "./notify.ts";

/** Work that needs a command's context. */
type DeferredCommand = (ctx: ExtensionCommandContext) => Promise<unknown>;

/** A capability's commands. */
interface CommandSet<Name extends string> {
  descriptions: Record<Name, string>;
  /** A rejection is shown to the user, at `failureLevel`. */
  run(name: Name, text: string, ctx: ExtensionCommandContext): Promise<void>;
  failureLevel: NoticeLevel;
}

interface Command {
  /** The command's usual name. */
  name: string;
  description: string;
  set: CommandSet<string>;
  /** The name that Pi knows it by, once it is registered. */
  registeredAs?: string;
}

export class Commands {
  /** Hears of each command that gets another name. */
  onRenamed?: (usual: string, actual: string) => void;
  readonly #pi: ExtensionAPI;
  readonly #freeBefore: Set<string>;
  readonly #commands = new Map<string, Command>();
  readonly #deferredByTicket = new Map<string, DeferredCommand>();

  /** `freeBefore` carries the names that nobody else wanted from one load to the next. */
  constructor(pi: ExtensionAPI, freeBefore: Set<string>) {
    this.#pi = pi;
    this.#freeBefore = freeBefore;
  }

  /** Pi gets the commands at `chooseNames`, when it can say which names are free. */
  add<Name extends string>(set: CommandSet<Name>): void {
    for (const [name, description] of Object.entries<string>(set.descriptions)) {
      const command = { name, description, set };
      this.#commands.set(name, command);
      // Pi reads input while it changes sessions, and would send an unknown command to the model.
      if (this.#freeBefore.has(name)) this.#register(command, name);
    }
  }

  /** Registers what is new, and gives up each name that something else has come to have. */
  chooseNames(): void {
    // Pi calls two commands of one name `name:1` and `name:2`.
    const known = this.#pi.getCommands().map(({ name }) => name.replace(/:\d+$/, ""));
    for (const command of this.#commands.values()) {
      const { name, registeredAs } = command;
      if (registeredAs && registeredAs !== name) continue;
      const holders = known.filter((other) => other === name).length;
      const isTaken = holders > (registeredAs ? 1 : 0);
      if (isTaken) this.#rename(command);
      else if (!registeredAs) this.#register(command, name);
    }
  }

  /** What the user types for the command, such as `/agents` or `/pictl:agents`. */
  typed(name: string): string {
    return `/${this.#commands.get(name)?.registeredAs ?? name}`;
  }

  /** Whether `typed` begins with one of our commands. */
  isOurs(typed = ""): boolean {
    const [word] = typed.split(/\s/, 1);
    return [...this.#commands.keys()].some((name) => this.typed(name) === word);
  }

  /**
   * Runs `work` inside one of our commands. Await this in `resources_discover`, and Pi holds its
   * opening prompts back until the session has changed.
   */
  runInside(name: string, work: DeferredCommand): Promise<unknown> {
    return new Promise((resolve, reject) => {
      this.chooseNames();
      const ticket = crypto.randomUUID();
      this.#deferredByTicket.set(ticket, (ctx) => work(ctx).then(resolve, reject));
      this.#pi.sendUserMessage(`${this.typed(name)} ${ticket}`, { expandPromptTemplates: true });
    });
  }

  #rename(command: Command): void {
    this.#freeBefore.delete(command.name);
    this.#register(command, `pictl:${command.name}`);
    this.onRenamed?.(`/${command.name}`, this.typed(command.name));
  }

  #register(command: Command, name: string): void {
    // Pi cannot remove a command, but it lets one be replaced by a command with another `name`.
    const key = command.registeredAs ?? name;
    const options = {
      name,
      description: command.description,
      handler: (text: string, ctx: ExtensionCommandContext) => this.#run(command, text, ctx),
    };
    this.#pi.registerCommand(key, options);
    command.registeredAs = name;
    if (name === command.name) this.#freeBefore.add(name);
  }

  async #run(command: Command, text: string, ctx: ExtensionCommandContext): Promise<void> {
    const deferred = this.#deferredByTicket.get(text);
    if (deferred) {
      this.#deferredByTicket.delete(text);
      await deferred(ctx);
      return;
    }
    const typed = this.typed(command.name);
    this.chooseNames();
    if (this.typed(command.name) !== typed) {
      // This was meant for a prompt template that an extension has just added.
      const options = { expandPromptTemplates: true, deliverAs: "followUp" } as const;
      this.#pi.sendUserMessage(`${typed} ${text}`.trim(), options);
      return;
    }
    try {
      await command.set.run(command.name, text.trim(), ctx);
    } catch (error) {
      notify(ctx, `${typed}: ${messageOf(error)}`, command.set.failureLevel);
    }
  }
}
