// Fails if two features import each other, directly or through others, or if an import crosses a border.
//
// A feature is a file or a folder directly inside one of the folders below. Its own files may
// import each other freely.

import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { fileURLToPath } from "node:url";

const FOLDERS_OF_FEATURES = [
  "client/src",
  "client/src/commands",
  "daemon/src",
  "daemon/src/capabilities",
  "daemon/src/sources",
  "plugins",
  "plugins/pi",
  "plugins/runtime",
];

/** The client's features that only one other may import, and the names that it may take from them. */
const CLIENT_BORDERS: Record<string, { importer: string; names?: string[] }> = {
  commands: { importer: "cli" },
  dashboard: { importer: "commands", names: ["self", "Tab", "run", "run_sidebar"] },
};

/** The text of each source file, by its path from the repository's root. */
export type Sources = Map<string, string>;

/** For each feature, the features that it imports, each with a file that does so. */
type Graph = Map<string, Map<string, string>>;

/** One cycle among the features in `folder`, as a line for each import. Empty if there is none. */
export function findCycle(folder: string, sources: Sources): string[] {
  const graph = graphOf(folder, sources);
  const cleared = new Set<string>();

  function cycleFrom(path: string[], feature: string): string[] | undefined {
    if (path.includes(feature)) return [...path.slice(path.indexOf(feature)), feature];
    if (cleared.has(feature)) return undefined;
    for (const imported of graph.get(feature)?.keys() ?? []) {
      const cycle = cycleFrom([...path, feature], imported);
      if (cycle) return cycle;
    }
    cleared.add(feature);
    return undefined;
  }

  const cycles = [...graph.keys()].map((feature) => cycleFrom([], feature));
  const cycle = cycles.find(Boolean) ?? [];
  return cycle.slice(1).map((imported, at) => {
    const file = graph.get(cycle[at] ?? "")?.get(imported) ?? "";
    return `${file} imports ${imported}`;
  });
}

/** A line for each import that crosses one of the client's borders. */
export function findCrossings(sources: Sources): string[] {
  return [...sources].flatMap(([file, text]) => {
    const importer = featureOf("client/src", file);
    return rustImports(file, text).flatMap((path) => {
      const [feature = "", name = "self"] = relative("client/src", path).split("/");
      const border = CLIENT_BORDERS[feature];
      if (!border || importer === feature) return [];
      const isAllowed = importer === border.importer && (border.names?.includes(name) ?? true);
      return isAllowed ? [] : [`${file} imports ${feature}::${name}`];
    });
  });
}

function graphOf(folder: string, sources: Sources): Graph {
  const graph: Graph = new Map();
  for (const [file, text] of sources) {
    const feature = featureOf(folder, file);
    if (feature === undefined) continue;
    const imports = graph.get(feature) ?? new Map<string, string>();
    graph.set(feature, imports);
    const paths = file.endsWith(".rs") ? rustImports(file, text) : typeScriptImports(file, text);
    for (const path of paths) {
      const imported = featureOf(folder, path);
      if (imported !== undefined && imported !== feature) imports.set(imported, file);
    }
  }
  return graph;
}

function featureOf(folder: string, path: string): string | undefined {
  if (!path.startsWith(`${folder}/`)) return undefined;
  return relative(folder, path).split(/[/.]/)[0];
}

/** Imports of types and `import()` count too. */
function typeScriptImports(file: string, text: string): string[] {
  const matches = text.matchAll(/(?:from |import\(\s*)"(\.[^"]*)"/g);
  return [...matches].map(([, path = ""]) => join(dirname(file), path));
}

/** Each `crate::` and `super::` path, as if modules were folders. */
function rustImports(file: string, text: string): string[] {
  const crateRoot = file.replace(/\/src\/.*/, "/src");
  const module = file.replace(/(\/mod|\/lib)?\.rs$/, "");
  // In a test module at a file's end, `super` is the file itself.
  const [beforeTests = ""] = text.split("#[cfg(test)]\nmod tests {");
  const code = beforeTests.replace(/\/\/.*/g, "");
  const matches = code.matchAll(/\b(crate::|(?:super::)+)((?:\w+::)*)(\w+|\{[^;]*\})/g);
  return [...matches].flatMap(([, start = "", middle = "", end = ""]) => {
    const base = start === "crate::" ? crateRoot : join(module, start.replaceAll("super::", "../"));
    const names = end.replace(/[{}\s]/g, "").split(",");
    return names.map((name) => join(base, (middle + name).replaceAll("::", "/")));
  });
}

function readSources(folder: string): Sources {
  const names = readdirSync(folder, { recursive: true, encoding: "utf8" });
  const files = names.filter((name) => /\.(rs|ts)$/.test(name)).map((name) => join(folder, name));
  return new Map(files.map((file) => [file, readFileSync(file, "utf8")]));
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  for (const folder of FOLDERS_OF_FEATURES) {
    const cycle = findCycle(folder, readSources(folder));
    if (cycle.length === 0) continue;
    console.error(`These features of ${folder} import each other:\n  ${cycle.join("\n  ")}`);
    process.exitCode = 1;
  }
  for (const crossing of findCrossings(readSources("client/src"))) {
    console.error(`${crossing}, which crosses a border; move what it needs to a shared module`);
    process.exitCode = 1;
  }
}
