package toolchain

import (
	"path"
	"slices"

	"golang.org/x/mod/modfile"
)

// InGoWorkspace reports whether the closest go.work at or above the module in dir lists it.
func (p Project) InGoWorkspace(dir string) bool { return slices.Contains(p.goWorkspaceOf(dir), dir) }

// OutsideGoWorkspace reports whether dir holds a module that a go.work above it leaves out. Go then refuses it.
func (p Project) OutsideGoWorkspace(dir string) bool {
	return p.In(dir).Has("go.mod") && p.goWorkspaceOf(dir) != nil && !p.InGoWorkspace(dir)
}

// goWorkspaceOf returns the folders that the closest go.work at or above dir lists.
func (p Project) goWorkspaceOf(dir string) (members []string) {
	for !p.In(dir).Has("go.work") {
		if dir == "." {
			return nil
		}
		dir = path.Dir(dir)
	}
	work, err := modfile.ParseWork("go.work", []byte(p.In(dir).Read("go.work")), nil)
	if err != nil {
		return nil
	}
	for _, use := range work.Use {
		members = append(members, path.Join(dir, use.Path))
	}
	return members
}

// DownloadsAnyOf reports whether the module in dir needs a published version of one of the named modules,
// and not a folder of the project. If its go.mod cannot be read, it may.
func (p Project) DownloadsAnyOf(dir string, modules []string) bool {
	folders := []string{dir}
	if p.InGoWorkspace(dir) {
		folders = p.goWorkspaceOf(dir)
	}
	var required []string
	local := map[string]bool{}
	for _, folder := range folders {
		file, err := modfile.Parse("go.mod", []byte(p.In(folder).Read("go.mod")), nil)
		if err != nil || file.Module == nil {
			return true
		}
		local[file.Module.Mod.Path] = true
		for _, r := range file.Replace {
			local[r.Old.Path] = local[r.Old.Path] || r.New.Version == ""
		}
		for _, r := range file.Require {
			required = append(required, r.Mod.Path)
		}
	}
	return slices.ContainsFunc(required, func(name string) bool { return !local[name] && slices.Contains(modules, name) })
}
