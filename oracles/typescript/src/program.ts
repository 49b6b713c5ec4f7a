// One program over all of a repository's source, with no install and no build.

import fs from "node:fs";
import path from "node:path";
import ts from "typescript";

const SOURCE = /\.[cm]?[jt]sx?$/;
const MAX_BYTES = 2 << 20;

const OPTIONS: ts.CompilerOptions = {
  allowJs: true,
  allowImportingTsExtensions: true,
  esModuleInterop: true,
  experimentalDecorators: true,
  jsx: ts.JsxEmit.Preserve,
  module: ts.ModuleKind.Preserve,
  moduleResolution: ts.ModuleResolutionKind.Bundler,
  noEmit: true,
  strict: true,
  target: ts.ScriptTarget.ESNext,
  types: [],
};

export interface Repository {
  program: ts.Program;
  files: Set<string>;
  /** Whether an import that did not resolve names a package from outside the repository. */
  isThirdParty(specifier: string, importer: string): boolean;
}

export function load(root: string): Repository {
  const all = fs
    .readdirSync(root, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => path.join(entry.parentPath, entry.name))
    .filter((file) => !/(^|\/)(node_modules|\.git)\//.test(path.relative(root, file)))
    .sort();
  const files = all.filter((file) => SOURCE.test(file) && fs.statSync(file).size <= MAX_BYTES);
  const packages = workspacePackages(all);
  const installed = asIfInstalled(root, packages);
  const configOf = configs(root, installed);

  const host = ts.createCompilerHost(OPTIONS, true);
  host.resolveModuleNameLiterals = (literals, importer) => {
    const { options, cache } = configOf(importer);
    return literals.map(({ text }) => {
      const found = ts.resolveModuleName(text, importer, options, installed, cache).resolvedModule;
      const file = found && installed.realpath(found.resolvedFileName);
      const extension = file?.match(/(\.d)?\.[cm]?[jt]sx?$/)?.[0];
      return { resolvedModule: file && extension ? { resolvedFileName: file, extension } : undefined };
    });
  };

  const isThirdParty = (specifier: string, importer: string): boolean => {
    const name = specifier.match(/^(@[\w.-]+\/)?\w[\w.:-]*/)?.[0];
    const aliases = Object.keys(configOf(importer).options.paths ?? {}).map((alias) => alias.split("*")[0]);
    return name !== undefined && !packages.has(name) && !aliases.some((alias) => alias && specifier.startsWith(alias));
  };
  return { program: ts.createProgram(files, OPTIONS, host), files: new Set(files), isThirdParty };
}

/** The folder of each package, by its name. */
function workspacePackages(files: string[]): Map<string, string> {
  const packages = new Map<string, string>();
  for (const file of files.filter((file) => path.basename(file) === "package.json")) {
    const name: unknown = ts.readConfigFile(file, ts.sys.readFile).config?.name;
    if (typeof name === "string" && !packages.has(name)) packages.set(name, path.dirname(file));
  }
  return packages;
}

type Host = ts.ParseConfigFileHost & { realpath(file: string): string };

/** A file system in which the workspace's packages are installed and their build output is their source. */
function asIfInstalled(root: string, packages: Map<string, string>): Host {
  const linked = (file: string): string => {
    const [, name, rest] = file.match(/\/node_modules\/((?:@[^/]+\/)?[^/]+)(.*)$/) ?? [];
    const folder = name && packages.get(name);
    return folder ? folder + rest : file;
  };
  const realpath = (requested: string): string => {
    const file = linked(requested);
    if (ts.sys.fileExists(file)) return file;
    const stem = path.relative(root, file).replace(/(\.d)?\.[cm]?[jt]sx?$/, "");
    const output = /^(.*\/)?(?:lib|dist|build|out)\/(?:(?:esm|cjs|types|src)\/)?(.*)$/;
    if (!SOURCE.test(file) || !output.test(stem)) return file;
    const sources = [".ts", ".tsx", ".mts"].map((end) => path.join(root, stem.replace(output, "$1src/$2") + end));
    return sources.find(ts.sys.fileExists) ?? file;
  };
  return {
    useCaseSensitiveFileNames: true,
    getCurrentDirectory: () => root,
    readDirectory: () => [],
    onUnRecoverableConfigFileDiagnostic: () => {},
    fileExists: (file) => ts.sys.fileExists(realpath(file)),
    readFile: (file) => ts.sys.readFile(realpath(file)),
    realpath,
  };
}

interface Config {
  options: ts.CompilerOptions;
  cache: ts.ModuleResolutionCache;
}

/** Finds the path aliases that hold for a file: those of the nearest configuration, or of one that it refers to. */
function configs(root: string, host: Host): (file: string) => Config {
  const parse = (file: string) => ts.getParsedCommandLineOfConfigFile(file, undefined, host);
  const known = new Map<string, Config>();
  const inFolder = (folder: string): Config => {
    let config = known.get(folder);
    if (config) return config;
    const file = ["tsconfig.json", "jsconfig.json"].map((name) => path.join(folder, name)).find(ts.sys.fileExists);
    if (!file && folder.startsWith(`${root}/`)) {
      config = inFolder(path.dirname(folder));
    } else {
      const own = file ? parse(file) : undefined;
      const referred = (own?.projectReferences ?? [])
        .filter((reference) => path.dirname(reference.path) === folder && reference.path.endsWith(".json"))
        .map((reference) => parse(reference.path));
      const chosen = [own, ...referred].find((parsed) => parsed?.options.paths) ?? own;
      const options = { ...chosen?.options, ...OPTIONS };
      config = { options, cache: ts.createModuleResolutionCache(root, (name) => name, options) };
    }
    known.set(folder, config);
    return config;
  };
  return (file) => inFolder(path.dirname(file));
}
