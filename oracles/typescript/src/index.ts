// Usage: node dist/index.js REPOSITORY OUTPUT.scip
//
// The index holds the name in each call that the checker resolves, and the definitions of those names.

import fs from "node:fs";
import path from "node:path";
import ts from "typescript";
import { calleeName, isAlias, isLocalValue, original, specifierOf } from "./callees.js";
import { load } from "./program.js";
import { encode, type Occurrence } from "./scip.js";

const [folder, output] = process.argv.slice(2);
if (!folder || !output || !fs.existsSync(folder)) {
  console.error("Usage: node dist/index.js REPOSITORY OUTPUT.scip");
  process.exit(2);
}
const root = fs.realpathSync(folder);
const { program, files, isThirdParty } = load(root);
const checker = program.getTypeChecker();
const documents = new Map<string, Occurrence[]>([...files].map((file) => [path.relative(root, file), []]));
const defined = new Map<ts.Declaration, string>();

function note(name: ts.Node, symbol: string, isDefinition: boolean): void {
  const file = name.getSourceFile();
  const { line, character } = file.getLineAndCharacterOfPosition(name.getStart());
  const width = name.getText().split("\n", 1)[0].length;
  documents
    .get(path.relative(root, file.fileName))
    ?.push({ range: [line, character, character + width], symbol, isDefinition });
}

function outside(name: string): string {
  return `typescript npm outside . \`${name}\`.`;
}

/** The SCIP symbol of the declarations of one name in one place: overloads, accessors and merged declarations. */
function define(declarations: ts.Declaration[], symbol: ts.Symbol): string {
  const [first] = declarations;
  const file = first.getSourceFile().fileName;
  if (!files.has(file)) return outside(symbol.name);
  let id = defined.get(first);
  if (id) return id;
  const isCode = symbol.flags & (ts.SymbolFlags.Function | ts.SymbolFlags.Method);
  const suffix = symbol.flags & ts.SymbolFlags.Class ? "#" : isCode ? "()." : ".";
  id = isLocalValue(first)
    ? `local ${defined.size}`
    : `typescript npm . . \`${path.relative(root, file)}\`/${defined.size}/\`${symbol.name}\`${suffix}`;
  defined.set(first, id);
  for (const declaration of declarations) {
    const keyword = (node: ts.Node) => node.getChildren().find((child) => child.kind === ts.SyntaxKind.DefaultKeyword);
    const name = ts.isExportAssignment(declaration) ? keyword(declaration) : ts.getNameOfDeclaration(declaration);
    note(name ?? declaration.getFirstToken() ?? declaration, id, true);
  }
  return id;
}

function visit(node: ts.Node): void {
  const name = calleeName(node);
  const written = name && checker.getSymbolAtLocation(name);
  if (name && written?.declarations?.length) {
    const symbol = original(checker, written);
    if (isAlias(symbol)) {
      // An import that leads nowhere: a package that is not installed, or a file that is absent.
      const [declaration] = symbol.declarations ?? [];
      const specifier = specifierOf(declaration);
      if (specifier && isThirdParty(specifier, declaration.getSourceFile().fileName))
        note(name, outside(symbol.name), false);
    } else {
      // A member of a union has one root for each alternative.
      const roots = checker.getRootSymbols(symbol).filter((root) => root.declarations?.length);
      for (const id of new Set(roots.map((root) => define(root.declarations ?? [], root)))) note(name, id, false);
    }
  }
  ts.forEachChild(node, visit);
}

for (const file of program.getSourceFiles()) {
  if (!files.has(file.fileName)) continue;
  try {
    visit(file);
  } catch (error) {
    console.error(`${file.fileName}: the checker failed, so the rest of this file goes unjudged: ${error}`);
  }
}
fs.writeFileSync(output, encode(root, ts.version, documents));
console.error(`${output}: ${files.size} files, ${defined.size} called definitions, TypeScript ${ts.version}`);
