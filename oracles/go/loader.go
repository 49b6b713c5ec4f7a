package main

import (
	"errors"
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
)

// loader checks each package once, and indexes those of the repository.
type loader struct {
	root     string
	modules  modules
	isOwn    map[string]bool
	context  build.Context
	files    *token.FileSet
	packages map[string]*types.Package

	documents  []byte
	indexed    int
	missing    map[string]bool
	typeErrors int
}

func newLoader(root string, modules modules, folders []string) *loader {
	l := &loader{
		root:     root,
		modules:  modules,
		isOwn:    map[string]bool{},
		context:  build.Default,
		files:    token.NewFileSet(),
		packages: map[string]*types.Package{},
		missing:  map[string]bool{},
	}
	l.context.GOOS, l.context.GOARCH, l.context.CgoEnabled = "linux", "amd64", true
	for _, folder := range folders {
		l.isOwn[folder] = true
	}
	return l
}

func (l *loader) Import(path string) (*types.Package, error) {
	return l.ImportFrom(path, l.root, 0)
}

func (l *loader) ImportFrom(path, from string, _ types.ImportMode) (*types.Package, error) {
	if path == "unsafe" {
		return types.Unsafe, nil
	}
	for _, candidate := range l.modules.candidates(path, from) {
		if folder, err := filepath.EvalSymlinks(candidate); err == nil {
			if loaded := l.load(folder); loaded != nil {
				return loaded, nil
			}
		}
	}
	l.missing[path] = true
	return nil, errors.New("not found")
}

// load returns nil for a folder without a package, and for one that imports itself.
func (l *loader) load(folder string) *types.Package {
	if loaded, ok := l.packages[folder]; ok {
		return loaded
	}
	l.packages[folder] = nil
	// Whatever is wrong with the folder, the files that can be read are worth checking.
	listing, _ := l.context.ImportDir(folder, 0)
	var files []*ast.File
	for _, name := range append(listing.GoFiles, listing.CgoFiles...) {
		if file, _ := parser.ParseFile(l.files, filepath.Join(folder, name), nil, parser.SkipObjectResolution); file != nil {
			files = append(files, file)
		}
	}
	if len(files) == 0 {
		return nil
	}

	isOwn := l.isOwn[folder]
	config := types.Config{
		Importer:         l,
		FakeImportC:      true,
		IgnoreFuncBodies: !isOwn,
		Error: func(error) {
			if isOwn {
				l.typeErrors++
			}
		},
	}
	info := &types.Info{Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{}}
	checked, _ := config.Check(folder, l.files, files, info)
	l.packages[folder] = checked
	if isOwn {
		for _, file := range files {
			l.documents = append(l.documents, l.document(file, info)...)
			l.indexed++
		}
	}
	return checked
}
