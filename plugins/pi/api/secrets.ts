// Which options may hold a secret. An option is its name, and then its value if it has one.

const SECRET_NAME = /key|token|secret|passw|passphrase|credential|auth|cookie|bearer/i;
const HARMLESS_WORD = /author(?!i[sz])|key(board|map|binding|word)|hotkey|monkey|tokeni[sz]er/gi;
/** An option's name such as `--max-tokens`, which is harmless if its value is a number. */
const TOKEN_COUNT = /tokens|token-(budget|limit|count)/gi;
const NUMBER = /^[\d._]{1,9}[km]?$/i;
/** A URL with a login, an HTTP credential, or a key with a well-known start. */
const SECRET_VALUE =
  /https?:\/\/[^\s/]+@|:\/\/[^\s/:]*:[^\s/]+@|[?&]\w*(key|token|secret)=|\bBearer \S{16}|\b(sk-|gh[pousr]_|github_pat_|xox[abp]-|AKIA)[\w-]{16}/;
/** A secret that is given a value, such as `?exaApiKey=…`, `X-Api-Key: …` or `SERVICE_TOKEN=…`. */
const SECRET_ASSIGNMENT = /(key|token|secret|passw\w*|authorization)["']?\s*[=:]\s*\S/i;
/** A webhook's address is a key in itself: it has a long, random part in its path or its query. */
const ADDRESS_WITH_TOKEN =
  /https?:\/\/\S*[/=](?=[\w-]*\d)(?=[\w-]*[a-z])[\w-]{16}|https?:\/\/\S*hook\S*\/\S/i;
/** In prose, a secret is named as one, or is a word of both letters and digits. */
const SECRET_IN_PROSE =
  /passw|passphrase|secret|credential|\b(api[ _-]?key|token|pin)\b|\b(?=\w*\d)(?=\w*[a-z])\w{7,}/i;
/** Options whose values are prose, or the absolute path of a file with that. */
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
  if (SECRET_VALUE.test(value) || ADDRESS_WITH_TOKEN.test(value)) return true;
  if (!PROMPT_OPTIONS.includes(name)) return SECRET_ASSIGNMENT.test(value);
  return !value.startsWith("/") && SECRET_IN_PROSE.test(value);
}
