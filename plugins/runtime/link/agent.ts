import type { Awaitable } from "../host.ts";
import type { ChatMessage, LinkPress, Pending, Question } from "../protocol.d.ts";

/** What the link's handlers need of an agent. To refuse, throw an `RpcError`. */
export interface Agent {
  /** What people call the agent. */
  readonly title: string;
  /** How long a request waits for its effect, so that the answer can tell of it. The daemon waits for eight seconds. */
  readonly effectTimeoutMs: number;
  /** An interruption may leave a dialog open, so it is not awaited to close. */
  readonly keepsDialogs?: boolean;
  /** Its editor takes no text, so an interruption gives withdrawn prompts back to whoever asks for it. */
  readonly hasClosedEditor?: boolean;
  /** Refuses while the agent has no session to act on. */
  checkReady?(): void;
  isWorking(): boolean;
  /** Whether a dialog holds up prompts. */
  isAsking(): boolean;
  /** The work that the agent has, of which its status may say nothing yet. */
  pending(): Pending | null;
  /** What is in the agent's editor, as far as that can be seen. Nothing if it cannot be seen at all. */
  draft(): Awaitable<string | undefined>;
  interrupt(): Awaitable<void>;
  /** At least the last `count` messages, if there are so many, oldest first. */
  messages(count: number): Awaitable<ChatMessage[]>;
  question(width?: number | null): Question | null;
  /** `question` is open. `reply` fits it, or is nothing to dismiss it. */
  answer(question: string, reply: string | undefined): Awaitable<void>;
  /** Types keys into the open question, which draws itself. Resolves to that, unless it has closed. */
  press?(request: LinkPress): Promise<Question | null>;
  /** Gives the name as the agent has taken it. */
  rename(name: string): Awaitable<string>;
  /** As the agent is closed: empties its own queue, and gives the text that was in it. */
  takeOwnQueue?(): string;
  /** Begins the shutdown, as one that is on purpose. */
  end(): Awaitable<void>;
}
