import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { swallow } from "../../runtime/error-log.ts";
import type { Begun, Launch, LinkBegin } from "../../runtime/protocol.d.ts";
import type { Core } from "../core.ts";
import type { PiLink } from "../link/link.ts";
import { setTaskPending } from "../link/pending.ts";

/** The state of the launch is kept through reloads and upgrades, so no key may be renamed. */
interface LaunchState {
  launch?: Launch;
  /** The first prompt, until Pi has finished starting. */
  heldPrompt?: string;
  delivery?: Begun["delivery"];
  /** Names the prompt once the link's queue has it. */
  message?: string;
}

/**
 * Takes what `pictl new` tells its Pi, and runs the first prompt once Pi has finished starting.
 *
 * The prompt stays out of the link's queue until then, because a profile may yet change the session,
 * which would withdraw it.
 */
export function registerLaunch(pi: ExtensionAPI, core: Core, link: () => Promise<PiLink>): void {
  const state = core.keep<LaunchState>("launch", () => ({
    launch: core.hold.handover?.launch ?? undefined,
  }));
  let hasStarted = false;
  let lacksModel = false;
  let hasShutDown = false;
  const isReady = () => hasStarted && !hasShutDown;
  // An upgrade or a restore begins a new record.
  if (state.launch) core.reporter.update({ launch: state.launch });

  function hold(prompt: string | undefined): void {
    state.heldPrompt = prompt;
    setTaskPending(core, prompt !== undefined);
  }

  async function queueHeldPrompt(): Promise<void> {
    if (state.heldPrompt === undefined || !isReady()) return;
    const { handlers } = await link();
    // The session may have changed while the link's code was loading.
    const text = state.heldPrompt as string | undefined;
    if (text === undefined || !isReady()) return;
    hold(undefined);
    const receipt = await handlers.send({ text, steer: false, expires_at: Infinity });
    state.message = receipt.message;
  }

  function queueSoon(): void {
    setImmediate(() => {
      queueHeldPrompt().catch((error: unknown) => {
        swallow("first prompt")(error);
        hold(undefined);
        state.delivery = "unconfirmed";
      });
    });
  }

  async function begin({ launch, prompt }: LinkBegin): Promise<Begun> {
    if (!state.launch) {
      state.launch = launch;
      hold(prompt ?? undefined);
      state.delivery = prompt ? "queued" : null;
      core.reporter.update({ launch });
      queueSoon();
    }
    if (state.delivery !== "queued" || !state.message) return { delivery: state.delivery };
    const { delivery } = await (await link()).handlers.receipt({ message: state.message });
    return { delivery, lacks_model: lacksModel };
  }

  core.daemon.onRequest("link.begin", begin);
  // This is the last event of Pi's start.
  pi.on("resources_discover", (_event, ctx) => {
    lacksModel = !hasUsableModel(ctx);
    hasStarted = true;
    if (state.heldPrompt !== undefined) queueSoon();
  });
  pi.on("session_shutdown", () => {
    hasShutDown = true;
  });
}

function hasUsableModel({ model, modelRegistry }: ExtensionContext): boolean {
  const known = model && modelRegistry.find(model.provider, model.id);
  return known !== undefined && modelRegistry.hasConfiguredAuth(known);
}
