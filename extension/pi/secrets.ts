// Which options may hold a secret. An option is its name, and then its value if it has one.

const SECRET_NAME = /key|token|secret|passw|passphrase|credential|auth|cookie|bearer/i;
const HARMLESS_WORD = /author(?!i[sz])|key(board|map|binding|word)|hotkey|monkey|tokeni[sz]er/gi;
/** Such as `--max-tokens`, if its value is a number. */
const TOKEN_COUNT = /tokens|token-(budget|limit|count)/gi;
const NUMBER = /^[\d._]{1,9}[km]?$/i;
/** A URL with a login, an HTTP credential, or a key with a well-known start. */
const SECRET_VALUE =
  /https?:\/\/[^\s/]+@|:\/\/[^\s/:]*:[^\s/]+@|[?&]\w*(key|token|secret)=|\bBearer \S{16}|\b(sk-|gh[pousr]_|github_pat_|xox[abp]-|AKIA)[\w-]{16}/;
/** Such as `?exaApiKey=…`, `X-Api-Key: …` or `SERVICE_TOKEN=…`. */
const SECRET_ASSIGNMENT = /(key|token|secret|passw\w*|authorization)["']?\s*[=:]\s*\S/i;
/** Their values are prose, in which such words are common. */
const PROMPT_OPTIONS = ["--system-prompt", "--append-system-prompt"];

/** An option's name and value, whether or not an `=` joins them. */
export function nameAndValue([first = "", next]: string[]): [string, string | undefined] {
  const [, name = first, attached] = /^(.*?)=(.*)$/s.exec(first) ?? [];
  return [name, attached ?? next];
}

export function hasSecretName(option: string[]): boolean {
  const [name, value] = nameAndValue(option);
  if (value === undefined) return false;
  const rest = NUMBER.test(value) ? name.replaceAll(TOKEN_COUNT, "") : name;
  return SECRET_NAME.test(rest.replaceAll(HARMLESS_WORD, ""));
}

export function hasSecretValue(option: string[]): boolean {
  const [name, value = ""] = nameAndValue(option);
  if (SECRET_VALUE.test(value)) return true;
  return !PROMPT_OPTIONS.includes(name) && SECRET_ASSIGNMENT.test(value);
}
