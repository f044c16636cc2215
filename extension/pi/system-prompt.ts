import type { BeforeAgentStartEvent } from "@earendil-works/pi-coding-agent";

/** Adds `text` to the run's system prompt, inside a tag of that name. */
export function addPromptSection(
  { systemPromptOptions: options }: BeforeAgentStartEvent,
  name: string,
  text: string,
): void {
  const tag = name in options.sections ? `pictl_${name}` : name;
  options.sections[tag] = text;
  // Pi ignores sections once an extension has replaced the whole prompt.
  if (options.forceSystemPrompt !== undefined) {
    options.forceSystemPrompt += `\n\n<${tag}>\n${text}\n</${tag}>`;
  }
}
