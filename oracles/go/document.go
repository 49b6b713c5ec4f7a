package main

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"path/filepath"
)

// document lists what a file defines, each name that it calls, and each function that it mentions.
func (l *loader) document(file *ast.File, info *types.Info) []byte {
	var occurrences []occurrence
	add := func(name *ast.Ident, symbol string, isDefinition bool) {
		at := l.position(name.Pos())
		occurrences = append(occurrences, occurrence{at.Line - 1, at.Column - 1, len(name.Name), symbol, isDefinition})
	}
	isCalled := map[ast.Expr]bool{}
	ast.Inspect(file, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.CallExpr:
			callee := withoutIndices(node.Fun)
			isCalled[callee] = true
			if selector, ok := callee.(*ast.SelectorExpr); ok {
				isCalled[selector.Sel] = true
				// Nothing is known of a missing package but that it lies outside.
				qualifier, _ := selector.X.(*ast.Ident)
				if name, ok := info.Uses[qualifier].(*types.PkgName); ok && l.missing[name.Imported().Path()] {
					add(selector.Sel, global(name.Imported().Path(), selector.Sel.Name, "()."), false)
				}
			}
		case *ast.Ident:
			if defined := info.Defs[node]; isDeclaration(defined) {
				add(node, l.symbol(defined), true)
			} else if used := info.Uses[node]; used != nil {
				if _, isFunction := used.(*types.Func); isFunction || isCalled[node] {
					add(node, l.symbol(used), false)
				}
			}
		}
		return true
	})
	return document(l.relative(file.Pos()), occurrences)
}

func isDeclaration(object types.Object) bool {
	switch object.(type) {
	case *types.Func, *types.TypeName, *types.Var:
		return true
	}
	return false
}

func withoutIndices(callee ast.Expr) ast.Expr {
	switch callee := ast.Unparen(callee).(type) {
	case *ast.IndexExpr:
		return withoutIndices(callee.X)
	case *ast.IndexListExpr:
		return withoutIndices(callee.X)
	default:
		return callee
	}
}

// symbol spells an object by its position, which the instances of a generic share with it.
func (l *loader) symbol(object types.Object) string {
	suffix := "."
	switch object := object.(type) {
	case *types.Func, *types.Builtin:
		suffix = "()."
	case *types.TypeName:
		suffix = "#"
	case *types.Var:
		if !object.IsField() && object.Parent() != object.Pkg().Scope() {
			return fmt.Sprint("local ", l.position(object.Pos()).Offset)
		}
	}
	if !object.Pos().IsValid() {
		return global("builtin", object.Name(), suffix)
	}
	return global(l.relative(object.Pos()), fmt.Sprint(object.Name(), "@", l.position(object.Pos()).Offset), suffix)
}

// position ignores //line directives, which point into a generator's input.
func (l *loader) position(pos token.Pos) token.Position {
	return l.files.PositionFor(pos, false)
}

func (l *loader) relative(pos token.Pos) string {
	path := l.position(pos).Filename
	if relative, err := filepath.Rel(l.root, path); err == nil {
		path = relative
	}
	return filepath.ToSlash(path)
}
