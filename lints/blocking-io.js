// ESLint rules that keep the extension from touching the user's paths itself, since any may hang.
// It asks `user-files/` instead, or runs a program with `outputOf`. Exceptions are listed here.

import { posix } from "node:path";

const GUARDED = "pictl's home, which has just answered: see storage/home-guard.ts";

/** These files may block, each only on what is named. */
const MAY_BLOCK = {
  "api/notify.ts": "stderr",
  "api/settings.ts": "Pi's own folder, while Pi loads us from it",
  "install/locate.ts": "the manifest and the package beside our code, while Pi loads us",
  "multiplexer/tmux-pane.ts": "terminal devices",
  "private/api-key.ts": "a descriptor that the parent Pi has filled and closed",
  "status/identity.ts": "/proc",
  "storage/error-file.ts": "pictl's home, after a fault of ours, unless that is known to hang",
  "storage/files.ts": "what the files on these lists give it",
  "storage/last-record.ts": "pictl's home, as Pi exits, unless that is known to hang",
};

/** These may also import the modules, but call no synchronous function of theirs. */
const MAY_IMPORT = {
  "background-agents/agent-process.ts": "it starts Pi in a folder that has just answered",
  "background-agents/launch.ts": "pictl's home",
  "background-agents/work.ts": "pictl's program",
  "dashboard/actions.ts": "pictl's program",
  "multiplexer/rex-block.ts": "the resume record, in Pi's own folder",
  "api/session-file.ts":
    "transcripts and agents' sessions in pictl's home, or a file that has just answered",
  "restore/entry-file.ts": GUARDED,
  "sessions/records.ts": GUARDED,
  "user-files/shell.ts": "it leaves every path to the shell",
  "../node/files.ts": "in Pi, pictl's home, and the watch of a folder that has just answered",
  "../node/host.ts": "it leaves every path but the socket to the program that it runs",
};

const MODULES = "^(node:)?(fs|fs.promises|child_process)$|\\bfiles[.]ts$";
const message = "This can freeze Pi on a hung mount. Use user-files/, or see lints/blocking-io.js.";
const pathsOf = (exceptions) =>
  Object.keys(exceptions).map((file) => posix.join("plugins/pi", file));
const ignores = ["**/*.test.ts", ...pathsOf(MAY_BLOCK)];

export default [
  {
    files: ["plugins/{pi,node}/**/*.ts"],
    ignores: [...ignores, ...pathsOf(MAY_IMPORT)],
    rules: { "no-restricted-imports": ["error", { patterns: [{ regex: MODULES, message }] }] },
  },
  {
    files: ["plugins/{pi,node}/**/*.ts"],
    ignores,
    rules: {
      "no-restricted-syntax": [
        "error",
        { selector: "Identifier[name=/Sync$/]", message },
        { selector: `ImportExpression[source.value=/${MODULES}/]`, message },
      ],
    },
  },
];
