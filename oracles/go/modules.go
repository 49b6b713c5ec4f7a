package main

import (
	"encoding/json"
	"fmt"
	"go/build"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// manifest is a go.mod or a go.work, as the go command prints it.
type manifest struct {
	Module  struct{ Path string }
	Use     []struct{ DiskPath string }
	Replace []struct{ Old, New struct{ Path string } }
}

// modules maps the folder of each manifest to the module paths that it places, and those to folders.
type modules map[string]map[string]string

func readModules(root string, folders []string) (modules, error) {
	all := modules{}
	own := map[string]string{}
	for _, kind := range []string{"mod", "work"} {
		for _, folder := range folders {
			file := filepath.Join(folder, "go."+kind)
			if _, err := os.Stat(file); err != nil {
				continue
			}
			parsed, err := readManifest(kind, file)
			if err != nil {
				return nil, err
			}
			if all[folder] == nil {
				all[folder] = map[string]string{}
			}
			for _, replace := range parsed.Replace {
				all[folder][replace.Old.Path] = filepath.Join(folder, "vendor", replace.Old.Path)
				if build.IsLocalImport(replace.New.Path) {
					all[folder][replace.Old.Path] = filepath.Join(folder, replace.New.Path)
				}
			}
			for _, use := range parsed.Use {
				used := filepath.Join(folder, use.DiskPath)
				all[folder][own[used]] = used
			}
			if kind == "mod" {
				own[folder] = parsed.Module.Path
				all[folder][parsed.Module.Path] = folder
			}
		}
	}
	if len(all) == 0 {
		return nil, fmt.Errorf("%s has no go.mod; make one in a copy with `go mod init IMPORT-PATH`", root)
	}
	return all, nil
}

func readManifest(kind, file string) (parsed manifest, err error) {
	command := exec.Command("go", kind, "edit", "-json", file)
	command.Dir = os.TempDir()
	command.Env = append(os.Environ(), "GOTOOLCHAIN=local", "GOFLAGS=")
	command.Stderr = os.Stderr
	output, err := command.Output()
	if err != nil {
		return parsed, fmt.Errorf("cannot read %s: %w", file, err)
	}
	return parsed, json.Unmarshal(output, &parsed)
}

// candidates lists the folders that may hold the package path, as imported in the folder from.
func (all modules) candidates(path, from string) []string {
	var candidates []string
	// A module may be built as part of one around it, and use that one's vendor folder.
	for folder := from; folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		for module := path; module != "."; module = filepath.Dir(module) {
			if place, ok := all[folder][module]; ok {
				return append(candidates,
					filepath.Join(place, strings.TrimPrefix(path, module)), filepath.Join(folder, "vendor", path))
			}
		}
		// The standard library's packages are imported without their module's name.
		if place, ok := all[folder]["std"]; ok {
			candidates = append(candidates, filepath.Join(place, path))
		}
		candidates = append(candidates, filepath.Join(folder, "vendor", path))
	}
	return append(candidates, filepath.Join(build.Default.GOROOT, "src", path))
}
