// ESLint rules that keep the extension from touching the user's paths itself, since any may hang.
// It asks `user-files/` instead, or runs a program with `subprocess.ts`. Exceptions are listed here.

/** These files may block, each only on what is named. */
const MAY_BLOCK = {
  "agents/api-key.ts": "a descriptor that the parent Pi has filled and closed",
  "agents/quit-warning.ts": "stderr, as Pi exits",
  "daemon/starter.ts": "pictl's home and program",
  "error-log.ts": "pictl's home",
  "files.ts": "what the files on these lists give it",
  "multiplexer/tmux-pane.ts": "terminal devices",
  "pi/notify.ts": "stderr",
  "pi/settings.ts": "Pi's own folder, while Pi loads us from it",
  "restore/entry-file.ts": "pictl's home",
  "sessions/records.ts": "pictl's home",
  "status/identity.ts": "/proc",
  "status/record-file.ts": "pictl's home",
};

/** These may also import the modules, but call no synchronous function of theirs. */
const MAY_IMPORT = {
  "agents/agent-process.ts": "it starts Pi in a folder that has just answered",
  "agents/launch.ts": "pictl's home",
  "dashboard/actions.ts": "pictl's program",
  "install/locate.ts": "the manifest and the package beside our code, while Pi loads us",
  "multiplexer/rex-block.ts": "the resume record, in Pi's own folder",
  "pi/session-file.ts": "transcripts and agents' sessions, in pictl's home",
  "subprocess.ts": "it leaves every path to the program",
  "user-files/shell.ts": "it leaves every path to the shell",
};

const MODULES = "^(node:)?(fs|fs.promises|child_process)$|\\bfiles[.]ts$";
const message = "This can freeze Pi on a hung mount. Use user-files/, or see lints/blocking-io.js.";
const pathsOf = (exceptions) => Object.keys(exceptions).map((file) => `plugins/pi/${file}`);
const ignores = ["**/*.test.ts", ...pathsOf(MAY_BLOCK)];

export default [
  {
    files: ["plugins/pi/**/*.ts"],
    ignores: [...ignores, ...pathsOf(MAY_IMPORT)],
    rules: { "no-restricted-imports": ["error", { patterns: [{ regex: MODULES, message }] }] },
  },
  {
    files: ["plugins/pi/**/*.ts"],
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
