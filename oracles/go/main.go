// Command go writes a SCIP index of the calls in a Go repository, as go/types resolves them.
//
//	go -C oracles/go run . REPOSITORY INDEX.scip
//
// It needs no network and no build. It reads the files that build on linux/amd64, without tests.
// Third-party packages are read from vendor/ if that has them; otherwise, calls that depend on
// their types are left out of the index, and the scorer does not judge them.
package main

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

func main() {
	if len(os.Args) != 3 {
		fmt.Fprintln(os.Stderr, "usage: go -C oracles/go run . REPOSITORY INDEX.scip (both as absolute paths)")
		os.Exit(2)
	}
	if err := run(os.Args[1], os.Args[2]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(2)
	}
}

func run(repository, output string) error {
	root, err := filepath.Abs(repository)
	if err == nil {
		root, err = filepath.EvalSymlinks(root)
	}
	if err != nil {
		return err
	}
	folders, err := sourceFolders(root)
	if err != nil {
		return err
	}
	modules, err := readModules(root, folders)
	if err != nil {
		return err
	}
	loader := newLoader(root, modules, folders)
	for _, folder := range folders {
		loader.load(folder)
	}
	if loader.indexed == 0 {
		return fmt.Errorf("%s holds no Go file that builds on linux/amd64", root)
	}
	fmt.Fprintf(os.Stderr, "%d files, %d missing packages, %d type errors\n",
		loader.indexed, len(loader.missing), loader.typeErrors)
	return os.WriteFile(output, append(metadata(root), loader.documents...), 0o644)
}

// sourceFolders lists the folders that the pattern ./... would, across all modules.
func sourceFolders(root string) ([]string, error) {
	var folders []string
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return err
		}
		name := entry.Name()
		if path != root && (name == "vendor" || name == "testdata" || strings.ContainsAny(name[:1], "._")) {
			return filepath.SkipDir
		}
		folders = append(folders, path)
		return nil
	})
	return folders, err
}
