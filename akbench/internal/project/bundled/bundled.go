// Package bundled holds what "akbench init" writes: the configuration, the
// descriptors, their schemas, and the example tasks and experiments.
//
// The files folder mirrors a project. A .txtar archive in it stands for the
// files that it lists, since go:embed leaves out any folder that has a go.mod.
package bundled

import (
	"embed"
	"io/fs"
	"path"

	"golang.org/x/tools/txtar"
)

//go:embed all:files
var embedded embed.FS

// File is one bundled file.
type File struct {
	// Path starts at the root of a project with the default layout.
	Path string
	Data []byte
}

// Files returns the bundled files, with the archives unpacked.
func Files() ([]File, error) {
	tree, err := fs.Sub(embedded, "files")
	if err != nil {
		return nil, err
	}
	var files []File
	err = fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(tree, name)
		if path.Ext(name) != ".txtar" {
			files = append(files, File{name, data})
			return err
		}
		for _, file := range txtar.Parse(data).Files {
			files = append(files, File{path.Join(path.Dir(name), file.Name), file.Data})
		}
		return err
	})
	return files, err
}
