// Entering and leaving profiles, at the start of a session and by command.

import type {
  ExtensionAPI,
  ExtensionCommandContext,
  ExtensionContext,
  SessionStartEvent,
} from "@earendil-works/pi-coding-agent";
import type { Core } from "../core.ts";
import { isRpcError, messageOf } from "../errors.ts";
import { runErrand } from "../pi/commands.ts";
import { notify } from "../pi/notify.ts";
import { complete } from "./complete.ts";
import { Member } from "./member.ts";
import { open, PATIENTLY, type Destination, type Wish } from "./opening.ts";
import type { CommandName } from "./register.ts";
import { isHeadless, newWindow, rememberedIn, SEAT_ENTRY, type Lasting } from "./role.ts";
import { tell } from "./tell.ts";

const NO_PROFILE = "(no profile)";
/** As `pictl` has them. */
const EXIT_CODES: Record<string, number> = { not_found: 3, busy: 4 };

export class Profiles {
  readonly #pi: ExtensionAPI;
  readonly #core: Core;
  readonly #lasting: Lasting;
  #member?: Member;
  #destination?: Destination;
  #hasStarted = false;

  constructor(pi: ExtensionAPI, core: Core, lasting: Lasting) {
    this.#pi = pi;
    this.#core = core;
    this.#lasting = lasting;
    pi.on("session_shutdown", () => {
      this.#destination = undefined;
    });
    pi.on("input", ({ text }, ctx) => {
      if (!lasting.refusal) return { action: "continue" };
      notify(ctx, `Not answered: ${lasting.refusal}. Choose with /profile.`, "error");
      if (ctx.mode === "tui") ctx.ui.setEditorText(text);
      return { action: "handled" };
    });
  }

  async start(reason: SessionStartEvent["reason"], ctx: ExtensionContext): Promise<void> {
    // Pi 1.5 starts an RPC session twice.
    if (this.#hasStarted) return;
    this.#hasStarted = true;
    const { seat, viewing, refusal } = this.#lasting;
    if (seat?.window && reason !== "reload") {
      // The daemon hands off the old window when it hears of this one.
      Object.assign(seat, {
        window: newWindow(ctx),
        completed: false,
        after: rememberedIn(ctx)?.after,
      });
    }
    const wish = seat || viewing || refusal ? undefined : this.#wishAt(reason, ctx);
    if (wish) await this.#open(ctx, wish);
    if (!this.#destination) await this.#settle(ctx);
  }

  /** Goes to the session that the role calls for, before Pi sends its opening prompts. */
  async moveIn(): Promise<void> {
    const destination = this.#destination;
    if (destination) await runErrand(this.#pi, "profile", (ctx) => this.#move(ctx, destination));
  }

  async command(name: CommandName, text: string, ctx: ExtensionCommandContext): Promise<void> {
    const { seat, viewing } = this.#lasting;
    const profile = seat?.profile ?? viewing?.profile;
    if (name === "profile") {
      await this.#choose(ctx, text);
    } else if (!profile) {
      throw new Error("this Pi is in no profile; open one with /profile");
    } else if (name === "agents") {
      if (!seat || seat.window) throw new Error("only a profile's owner has background agents");
      await (await import("../agents/menu.ts")).showAgents(this.#pi, this.#core, ctx, profile);
    } else if (seat && !seat.window) {
      throw new Error("this is the profile's main conversation, not a window");
    } else if (name === "tell-main") {
      if (!text) throw new Error("say what: /tell-main MESSAGE");
      notify(ctx, await tell(this.#core, { profile, text }));
    } else if (this.#member) {
      await complete(this.#pi, ctx, this.#member);
    } else {
      // A viewer only detaches.
      ctx.shutdown();
    }
  }

  #wishAt(reason: SessionStartEvent["reason"], ctx: ExtensionContext): Wish | undefined {
    const flag = (name: string) =>
      reason === "startup" ? (this.#pi.getFlag(name) as string | undefined) : undefined;
    const [asked, connect, agent] = ["pictl-profile", "pictl-connect", "pictl-agent"].map(flag);
    const profile = asked ?? rememberedIn(ctx)?.profile ?? (agent === undefined ? undefined : "");
    return profile === undefined
      ? undefined
      : { profile, connect, agent, isRemembered: asked === undefined };
  }

  async #open(ctx: ExtensionContext, wish: Wish): Promise<void> {
    try {
      this.#destination = await open(this.#core, ctx, this.#lasting, wish);
    } catch (error) {
      const kind = isRpcError(error) ? error.kind : "";
      if (isHeadless(ctx)) {
        notify(ctx, messageOf(error), "error");
        // Pi would go on to print a resumed session's last answer.
        process.exit(EXIT_CODES[kind] ?? 1);
      }
      // A conversation must not die with its profile.
      const isOrphan = wish.isRemembered && kind === "not_found";
      if (isOrphan) this.#pi.appendEntry(SEAT_ENTRY, { profile: null });
      else this.#lasting.refusal = messageOf(error);
      notify(ctx, messageOf(error), isOrphan ? "warning" : "error");
    }
  }

  async #settle(ctx: ExtensionContext): Promise<void> {
    const { seat, viewing } = this.#lasting;
    if (viewing)
      await (
        await import("../agents/viewer.ts")
      ).viewAgent(this.#pi, this.#core, ctx, this.#lasting);
    if (!seat) return;
    this.#member = new Member(this.#pi, this.#core, ctx, seat);
    await this.#member.start();
  }

  async #move(ctx: ExtensionCommandContext, destination: Destination): Promise<void> {
    const { cancelled } = await (destination === "new"
      ? ctx.newSession()
      : ctx.switchSession(destination.file));
    if (!cancelled) return;
    await this.#leave();
    this.#lasting.refusal = "the profile's conversation could not be opened";
    notify(ctx, this.#lasting.refusal, "error");
  }

  async #choose(ctx: ExtensionCommandContext, named: string): Promise<void> {
    const { seat, viewing } = this.#lasting;
    if (viewing) throw new Error("this terminal only shows an agent; start another Pi");
    if (!ctx.isIdle()) throw new Error("wait until the run has ended, or interrupt it");
    const profile = named || (await this.#pickProfile(ctx));
    if (!profile || profile === seat?.profile) return;
    // Asked first, so that a typo does not cost the present seat.
    if (profile !== NO_PROFILE && seat)
      await this.#core.daemon.request("profiles.list", { name: profile }, PATIENTLY);
    await this.#leave();
    this.#lasting.refusal = undefined;
    if (profile !== NO_PROFILE)
      await this.#open(ctx, { profile, isRemembered: false, isTyped: true });
    // The conversation of the profile that was left stays that profile's.
    const destination = this.#destination ?? (seat && "new");
    if (destination) await this.#move(ctx, destination);
    else await this.#settle(ctx);
  }

  async #pickProfile(ctx: ExtensionContext): Promise<string | undefined> {
    const all = await this.#core.daemon.request("profiles.list", {}, PATIENTLY);
    if (all.length === 0 && !this.#lasting.refusal)
      throw new Error("there are none; make one with: pictl profile create NAME");
    const rows = all.map(
      ({ name, owner }) =>
        `${name} · ${!owner ? "free" : owner === this.#core.id ? "yours" : "open elsewhere"}`,
    );
    const chosen = await ctx.ui.select("Open a profile", [...rows, NO_PROFILE]);
    return chosen && (all[rows.indexOf(chosen)]?.name ?? NO_PROFILE);
  }

  async #leave(): Promise<void> {
    const { seat } = this.#lasting;
    if (!seat) return;
    if (!seat.window) (await import("../agents/pool.ts")).teamOf(this.#core).stopAll();
    await this.#core.daemon.request("seats.leave", { profile: seat.profile }, PATIENTLY);
    this.#member?.stop();
    this.#member = this.#lasting.seat = undefined;
    this.#core.reporter.update({ profile: undefined });
  }
}
