// What the user asked for, apart from what Pi added to make a prompt of it. It is pure.

/** The end of a file that `pi @file` puts before the prompt. */
const FILE_END = "</file>\n";
const MAX_WORDS = 500;

/** `command` is the skill, template or command that was typed, if one was. */
export function requestIn(prompt: string, command?: string): string {
  if (command !== undefined && command !== prompt) return withoutUnsentWords(command, prompt);
  const end = prompt.lastIndexOf(FILE_END);
  if (!prompt.startsWith('<file name="') || end < 0) return prompt;
  return prompt.slice(end + FILE_END.length).trim() || prompt;
}

/** Another extension may have kept a secret from the model, and then we must too. */
function withoutUnsentWords(command: string, prompt: string): string {
  const [name, ...words] = command.trim().split(/\s+/, MAX_WORDS);
  const sent = words.filter((word) => prompt.includes(word.replace(/^["']|["']$/g, "")));
  return [name, ...sent].join(" ");
}
