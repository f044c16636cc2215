import type { BeforeAgentStartEvent } from "@earendil-works/pi-coding-agent";
import { fits } from "./misfits.ts";

/** Adds `text` to the run's system prompt, inside a tag of that name. */
export function addPromptSection(
  { systemPromptOptions: options }: BeforeAgentStartEvent,
  name: string,
  text: string,
): void {
  const { sections } = (options as Partial<typeof options> | undefined) ?? {};
  if (!fits("systemPromptOptions", sections !== undefined)) return;
  const tag = name in options.sections ? `pictl_${name}` : name;
  options.sections[tag] = text;

  // Pi ignores sections once an extension has replaced the whole prompt, before or after this call.
  const section = `<${tag}>\n${text}\n</${tag}>`;
  let replacement = options.forceSystemPrompt;
  const isGuarded = Reflect.defineProperty(options, "forceSystemPrompt", {
    enumerable: true,
    get() {
      const lacksSection = replacement !== undefined && !replacement.includes(section);
      return lacksSection ? `${replacement}\n\n${section}` : replacement;
    },
    set(prompt: string | undefined) {
      replacement = prompt;
    },
  });
  fits("systemPromptOptions", isGuarded);
}
