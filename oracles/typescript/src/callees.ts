// What the checker says each call calls.

import ts from "typescript";

/** The last name of what `node` calls, if it is a call, a construction, a tagged template, a decorator or an element. */
export function calleeName(node: ts.Node): ts.Node | undefined {
  let callee: ts.Node;
  if (ts.isCallExpression(node) || ts.isNewExpression(node) || ts.isDecorator(node)) callee = node.expression;
  else if (ts.isTaggedTemplateExpression(node)) callee = node.tag;
  else if (ts.isJsxOpeningLikeElement(node) && !/^[a-z][^.]*$/.test(node.tagName.getText())) callee = node.tagName;
  else return undefined;
  while (ts.isParenthesizedExpression(callee) || ts.isNonNullExpression(callee)) callee = callee.expression;
  if (ts.isPropertyAccessExpression(callee)) return callee.name;
  return ts.isIdentifier(callee) || callee.kind === ts.SyntaxKind.SuperKeyword ? callee : undefined;
}

/** The symbol behind imports, exports, `{ name }` in an object, and `const { name } = await import(...)`. */
export function original(checker: ts.TypeChecker, start: ts.Symbol): ts.Symbol {
  const seen = new Set<ts.Symbol>();
  let symbol = start;
  while (!seen.has(symbol)) {
    seen.add(symbol);
    const next = step(checker, symbol);
    if (next?.declarations?.length) symbol = next;
  }
  return symbol;
}

/** A file may import a type and declare a value of the same name. */
export function isAlias(symbol: ts.Symbol): boolean {
  const declared = ts.SymbolFlags.Variable | ts.SymbolFlags.Function | ts.SymbolFlags.Class;
  return (symbol.flags & ts.SymbolFlags.Alias) !== 0 && (symbol.flags & declared) === 0;
}

function step(checker: ts.TypeChecker, symbol: ts.Symbol): ts.Symbol | undefined {
  if (isAlias(symbol)) return checker.getImmediateAliasedSymbol(symbol);
  const [declaration, ...others] = symbol.declarations ?? [];
  if (!declaration || others.length > 0) return undefined;
  if (ts.isShorthandPropertyAssignment(declaration)) return checker.getShorthandAssignmentValueSymbol(declaration);
  if (ts.isBindingElement(declaration) && ts.isObjectBindingPattern(declaration.parent)) {
    const source = checker.getTypeAtLocation(declaration.parent);
    const name = (declaration.propertyName ?? declaration.name).getText();
    if (source.getSymbol()?.declarations?.some(ts.isSourceFile)) return source.getProperty(name);
  }
  return undefined;
}

/** The module that `declaration` imports or exports from. */
export function specifierOf(declaration: ts.Declaration): string | undefined {
  for (let node: ts.Node = declaration; !ts.isSourceFile(node) && !ts.isBlock(node); node = node.parent) {
    let specifier: ts.Node | undefined;
    if (ts.isImportDeclaration(node) || ts.isExportDeclaration(node)) specifier = node.moduleSpecifier;
    else if (ts.isImportEqualsDeclaration(node) && ts.isExternalModuleReference(node.moduleReference))
      specifier = node.moduleReference.expression;
    else if (ts.isVariableDeclaration(node) && node.initializer) specifier = required(node.initializer);
    if (specifier && ts.isStringLiteralLike(specifier)) return specifier.text;
  }
  return undefined;
}

function required(value: ts.Expression): ts.Node | undefined {
  if (ts.isPropertyAccessExpression(value)) return required(value.expression);
  return ts.isCallExpression(value) && value.expression.getText() === "require" ? value.arguments[0] : undefined;
}

/** A parameter, or a variable inside a function that is not itself written as a function or a class. */
export function isLocalValue(declaration: ts.Declaration): boolean {
  if (ts.isParameter(declaration)) return !ts.isParameterPropertyDeclaration(declaration, declaration.parent);
  if (!ts.isVariableDeclaration(declaration) && !ts.isBindingElement(declaration)) return false;
  const value = ts.isVariableDeclaration(declaration) ? declaration.initializer : undefined;
  if (value && (ts.isFunctionLike(value) || ts.isClassExpression(value))) return false;
  const isScope = (node: ts.Node) =>
    ts.isFunctionLike(node) || ts.isBlock(node) || ts.isIterationStatement(node, false);
  return ts.findAncestor(declaration, isScope) !== undefined;
}
