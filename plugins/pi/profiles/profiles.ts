// Entering and leaving profiles, at the start of a session and by command.

import type {
  ExtensionAPI,
  ExtensionCommandContext,
  ExtensionContext,
  SessionStartEvent,
} from "@earendil-works/pi-coding-agent";
import { CONSENTS } from "../../../view/in-pi.ts";
import { WAIT_FOR_DAEMON } from "../../runtime/daemon/policies.ts";
import { inBackground } from "../../runtime/error-log.ts";
import { isKind, isRpcError, messageOf, type ErrorKind } from "../../runtime/errors.ts";
import { isContinuing } from "../api/command-line.ts";
import { isHeadless } from "../api/mode.ts";
import { notify, notifyBelowConversation } from "../api/notify.ts";
import type { Core } from "../core.ts";
import type { Names } from "../load/names.ts";
import { claim } from "../sessions/claims.ts";
import { unchosenPicks, type UnchosenPick } from "../sessions/picks.ts";
import { sessionFileOf } from "../storage/paths.ts";
import { count } from "../text.ts";
import { complete } from "./complete.ts";
import { completeOnRequest } from "./complete-on-request.ts";
import { forgetKeptForCache } from "./kept-for-cache.ts";
import { Member } from "./member.ts";
import { openProfile, type Destination, type OpenRequest } from "./opening.ts";
import { NO_PROFILE, pickProfile } from "./picker.ts";
import type { CommandName } from "./register.ts";
import { ROLE_STATUS, statusInPassing } from "./role-status.ts";
import {
  isMember,
  isWindow,
  ownProfileOf,
  PROFILE_ENTRY,
  startNextWindow,
  type ProfileState,
  type ViewerRole,
} from "./role.ts";
import { adoptEarlierWork } from "./task.ts";
import { tell } from "./tell.ts";

/** A headless Pi exits with the same codes as `pictl`. */
const EXIT_CODES: Partial<Record<ErrorKind, number>> = { not_found: 3, busy: 4 };

export class Profiles {
  readonly #pi: ExtensionAPI;
  readonly #core: Core;
  readonly #names: Names;
  readonly #state: ProfileState;
  #member?: Member;
  #destination?: Destination;
  /** The profile of a session that was only stepped to. A prompt opens it. */
  #passedProfile?: string;
  #hasStarted = false;

  constructor(pi: ExtensionAPI, core: Core, names: Names, state: ProfileState) {
    this.#pi = pi;
    this.#core = core;
    this.#names = names;
    this.#state = state;
    pi.on("session_shutdown", () => {
      this.#destination = undefined;
    });
    pi.on("session_before_switch", async (_event, ctx) => {
      const isLeaving = isMember(state.role) && this.#endsRole(unchosenPicks(core).next);
      const endsAgents = isLeaving || isWindow(state.role);
      return { cancel: endsAgents && !(await this.#mayStopAgents(ctx)) };
    });
    pi.on("session_before_fork", async (_event, ctx) => ({
      cancel: isWindow(state.role) && !(await this.#mayStopAgents(ctx)),
    }));
    completeOnRequest(core, names.commands, async (ctx) => {
      const { role } = state;
      await this.runCommand("complete", "", ctx);
      return isWindow(role) && role.isCompleted;
    });
    pi.on("input", async ({ text }, ctx) => {
      await this.#openPassedProfile(ctx);
      if (state.role?.kind !== "refused") return { action: "continue" };
      const command = names.commands.typed("profile");
      notify(ctx, `Not answered: ${state.role.reason}. Choose with ${command}.`, "error");
      if (ctx.mode === "tui") ctx.ui.setEditorText(text);
      return { action: "handled" };
    });
  }

  async start(reason: SessionStartEvent["reason"], ctx: ExtensionContext): Promise<void> {
    // Pi 1.5 starts an RPC session twice.
    if (this.#hasStarted) return;
    this.#hasStarted = true;
    const pick = unchosenPicks(this.#core).current;
    const isOtherConversation = reason === "new" || reason === "resume";
    const before = this.#state.role;
    if (isOtherConversation && this.#endsRole(pick)) await this.#leaveInAnyCase(ctx);
    if (reason !== "reload") forgetKeptForCache(this.#core);

    const { role } = this.#state;
    if (isWindow(role) && reason !== "reload") {
      // The agents of the window that has ended have nobody to report to.
      await this.#stopAgents();
      await startNextWindow(role, ctx);
    }
    const request = role ? undefined : await this.#requestAtStart(reason, ctx);
    if (request && pick === "step") {
      this.#passedProfile = request.profile;
      if (ctx.mode === "tui") ctx.ui.setStatus(ROLE_STATUS, statusInPassing(request.profile));
    } else if (request) {
      await this.#open(ctx, request);
      this.#state.isVisiting = reason !== "startup" && !this.#destination;
    }
    if (!this.#destination) await this.#takeUpRole(ctx);
    if (pick === "extension" && isMember(before) && !this.#state.role) {
      const remedy = `${this.#names.commands.typed("profile")} ${before.profile} goes back`;
      const fact = `Another extension has changed the session, so this Pi has left its profile`;
      notifyBelowConversation(ctx, `${fact}; ${remedy}.`, "warning");
    }
  }

  /** Goes to the session that the role calls for, before Pi sends its opening prompts. */
  async goToDestination(): Promise<void> {
    const destination = this.#destination;
    if (!destination) return;
    const { commands } = this.#names;
    await commands.runInside("profile", (ctx) => this.#changeSession(ctx, destination));
  }

  async runCommand(name: CommandName, text: string, ctx: ExtensionCommandContext): Promise<void> {
    if (name === "profile") {
      await this.#changeProfile(ctx, text);
      return;
    }
    const { role } = this.#state;
    const { commands } = this.#names;
    if (!role || role.kind === "refused") {
      throw new Error(`this Pi is in no profile; open one with ${commands.typed("profile")}`);
    }
    const { profile } = role;
    if (name === "agents") {
      if (role.kind === "viewer") throw new Error("this terminal only shows an agent");
      const { showAgentsMenu } = await import("../background-agents/menu.ts");
      await showAgentsMenu(this.#pi, this.#core, ctx, profile);
    } else if (role.kind === "owner") {
      throw new Error("this is the profile's main conversation, not a window");
    } else if (name === "tell-main") {
      if (!text) throw new Error(`say what: ${commands.typed(name)} MESSAGE`);
      notify(ctx, await tell(this.#core, { profile, text }));
    } else if (isWindow(role) && this.#member) {
      const { checkNoAgentsRun } = await import("../background-agents/pool.ts");
      checkNoAgentsRun(this.#core);
      await complete(this.#pi, ctx, this.#member, role);
    } else {
      // A viewer only detaches.
      ctx.shutdown();
    }
  }

  /** A role goes on to another conversation only if both the role and the conversation were chosen. */
  #endsRole(pick: UnchosenPick | undefined): boolean {
    return pick !== undefined || this.#state.isVisiting === true;
  }

  async #mayStopAgents(ctx: ExtensionContext): Promise<boolean> {
    const { runningAgents } = await import("../background-agents/pool.ts");
    const { length } = runningAgents(this.#core);
    if (length === 0) return true;
    return ctx.ui.confirm(...CONSENTS.leave(count(length, "agent")));
  }

  async #stopAgents(): Promise<void> {
    const { stopAllAgents } = await import("../background-agents/pool.ts");
    stopAllAgents(this.#core);
  }

  async #openPassedProfile(ctx: ExtensionContext): Promise<void> {
    const profile = this.#passedProfile;
    if (!profile) return;
    await this.#open(ctx, { profile, connect: "auto", source: "session" });
    this.#state.isVisiting = true;
    await this.#takeUpRole(ctx, { isPromptDue: true });
  }

  async #requestAtStart(
    reason: SessionStartEvent["reason"],
    ctx: ExtensionContext,
  ): Promise<OpenRequest | undefined> {
    const flag = (name: string) =>
      reason === "startup" ? (this.#pi.getFlag(name) as string | undefined) : undefined;
    const options = { connect: flag("pictl-connect"), agent: flag("pictl-agent") };
    const flagged = flag("pictl-profile");
    if (flagged !== undefined) return { ...options, profile: flagged, source: "flag" };
    const profile = ownProfileOf(ctx);
    const isPassingBy = profile && reason === "startup" && (await this.#continuesElsewhere(ctx));
    if (profile && !isPassingBy) return { ...options, profile, source: "session" };
    // The empty name gets the error that says what is missing.
    return options.agent === undefined ? undefined : { ...options, profile: "", source: "flag" };
  }

  /** `pi -c` moves on from a session that another Pi has open. */
  async #continuesElsewhere(ctx: ExtensionContext): Promise<boolean> {
    const file = sessionFileOf(ctx);
    if (!file || !isContinuing()) return false;
    return (await claim(this.#core, ctx, file)) !== undefined;
  }

  async #open(ctx: ExtensionContext, request: OpenRequest): Promise<void> {
    this.#forgetPassedProfile(ctx);
    try {
      const opened = await openProfile(this.#core, ctx, request);
      this.#state.role = opened?.role;
      this.#destination = opened?.destination;
    } catch (error) {
      if (isHeadless(ctx)) exitWith(ctx, error);
      if (request.source === "session" && isKind(error, "not_found")) {
        // A conversation must not die with its profile.
        this.#pi.appendEntry(PROFILE_ENTRY, { profile: null });
        notifyBelowConversation(ctx, messageOf(error), "warning");
      } else {
        this.#refuse(ctx, messageOf(error));
      }
    }
  }

  #forgetPassedProfile(ctx: ExtensionContext): void {
    if (this.#passedProfile && ctx.mode === "tui") ctx.ui.setStatus(ROLE_STATUS, undefined);
    this.#passedProfile = undefined;
  }

  #refuse(ctx: ExtensionContext, reason: string): void {
    this.#state.role = { kind: "refused", reason };
    notifyBelowConversation(ctx, reason, "error");
  }

  async #takeUpRole(ctx: ExtensionContext, { isPromptDue = false } = {}): Promise<void> {
    const { role } = this.#state;
    if (role?.kind === "viewer") {
      await this.#view(ctx, role);
    } else if (isMember(role)) {
      this.#member = new Member(this.#pi, this.#core, this.#names.tools, ctx, role);
      this.#member.inbox.awaitsRun ||= isPromptDue;
      this.#member.onRoleLost = (reason) => {
        inBackground("profile", this.#loseRole(ctx, role.profile, reason));
      };
      await this.#member.start();
    }
  }

  async #view(ctx: ExtensionContext, role: ViewerRole): Promise<void> {
    const { viewAgent } = await import("../background-agents/viewer.ts");
    try {
      await viewAgent(this.#pi, this.#core, ctx, role);
    } catch (error) {
      this.#refuse(ctx, messageOf(error));
    }
  }

  async #changeSession(ctx: ExtensionCommandContext, destination: Destination): Promise<void> {
    const change = destination === "new" ? ctx.newSession() : ctx.switchSession(destination.file);
    const { cancelled } = await change;
    if (!cancelled) return;
    await this.#leave();
    this.#refuse(ctx, "the profile's conversation could not be opened");
  }

  /** `/profile`. */
  async #changeProfile(ctx: ExtensionCommandContext, named: string): Promise<void> {
    const { role } = this.#state;
    if (role?.kind === "viewer") {
      throw new Error("this terminal only shows an agent; start another Pi");
    }
    if (!ctx.isIdle()) throw new Error("wait until the run has ended, or interrupt it");
    const current = isMember(role) ? role.profile : undefined;
    const profile =
      named || (await pickProfile(this.#core, ctx, { isNeeded: role?.kind === "refused" }));
    if (!profile) return;
    this.#state.isVisiting = false;
    this.#forgetPassedProfile(ctx);
    if (profile === current) return;

    if (current && profile !== NO_PROFILE) {
      // This is asked first, so that a typo does not cost the present role.
      await this.#core.daemon.request("profiles.list", { name: profile }, WAIT_FOR_DAEMON);
    }
    if (current && !(await this.#mayStopAgents(ctx))) return;
    await this.#leave();
    if (profile !== NO_PROFILE) await this.#open(ctx, { profile, source: "command" });
    // The conversation of the profile that was left stays that profile's.
    const destination = this.#destination ?? (current ? "new" : undefined);
    if (destination) {
      await this.#changeSession(ctx, destination);
      return;
    }
    if (isWindow(this.#state.role)) adoptEarlierWork(this.#state.role.window, ctx);
    await this.#takeUpRole(ctx);
  }

  async #leave(): Promise<void> {
    const { role } = this.#state;
    if (isMember(role)) {
      await this.#stopAgents();
      await this.#core.daemon.request("seats.leave", { profile: role.profile }, WAIT_FOR_DAEMON);
    }
    this.#dropRole();
  }

  /** The session has changed already, so the role cannot be kept. */
  async #leaveInAnyCase(ctx: ExtensionContext): Promise<void> {
    await this.#leave().catch((error: unknown) => {
      this.#dropRole();
      const effect = "The profile counts this Pi as a member until it exits";
      notify(ctx, `${effect}: ${messageOf(error)}`, "warning");
    });
  }

  async #loseRole(ctx: ExtensionContext, profile: string, reason: string): Promise<void> {
    this.#dropRole();
    ctx.ui.setStatus(ROLE_STATUS, undefined);
    notify(ctx, `This Pi is no longer in the profile ${profile}: ${reason}`, "error");
    await this.#stopAgents();
  }

  #dropRole(): void {
    this.#member?.stop();
    this.#member = undefined;
    this.#state.role = undefined;
    this.#state.isVisiting = false;
    forgetKeptForCache(this.#core);
    this.#core.reporter.update({ profile: undefined });
  }
}

/** Left to itself, a headless Pi would go on to print a resumed session's last answer. */
function exitWith(ctx: ExtensionContext, error: unknown): never {
  notify(ctx, messageOf(error), "error");
  const code = isRpcError(error) ? EXIT_CODES[error.kind] : undefined;
  process.exit(code ?? 1);
}
