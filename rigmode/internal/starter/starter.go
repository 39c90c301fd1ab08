// Package starter holds the configuration and the modes that a new user begins with.
package starter

import (
	"embed"
	"errors"
	"io/fs"
	"path"
	"path/filepath"

	"github.com/rigkit-dev/rigkit/rigmode/internal/config"
	"github.com/rigkit-dev/rigkit/rigmode/internal/mode"
	"github.com/rigkit-dev/rigkit/rigmode/internal/place"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/file/safefile"
)

//go:embed files
var files embed.FS

// File is a starter file. If it was not created, the user already had one.
type File struct {
	Path    string `json:"path"`
	Created bool   `json:"created"`
}

// ForUser writes the configuration, and the modes into the first of the user's folders.
func ForUser(at place.Place) ([]File, error) {
	configFile, err := create(at.ConfigFile(), "files/config.toml")
	if err != nil {
		return nil, err
	}
	settings, _ := config.Load(at.ConfigFile())
	var own []mode.Folder
	for _, folder := range mode.Folders(at, nil, settings.ModesDirs) {
		if folder.Source == mode.User {
			own = append(own, folder)
		}
	}
	if len(own) == 0 {
		return nil, exitcode.New("no_user_folder", "%s lists no folder of your own in modes_dirs", at.ConfigFile()).
			WithHint(`add one such as "~/.config/rigmode/modes", or run "rigmode init --project"`)
	}
	modes, err := createModes(own)
	return append([]File{configFile}, modes...), err
}

// ForProject writes the modes into the repository.
func ForProject(at place.Place) ([]File, error) {
	if err := at.RequireOwnProject(); err != nil {
		return nil, err
	}
	if !place.Within(at.Root, at.ProjectModes()) {
		return nil, exitcode.New("outside_repository", "%s links to outside the repository", at.ProjectModes()).
			WithHint("replace the link with a real folder")
	}
	return createModes([]mode.Folder{{Path: at.ProjectModes()}})
}

// createModes writes into the first folder. It leaves out a mode whose name any
// of the folders already has, since a starter could otherwise hide it.
func createModes(folders []mode.Folder) ([]File, error) {
	existing := map[string]string{}
	modes, _ := mode.Load(folders)
	for _, m := range modes {
		existing[m.Name+".md"] = m.Path
	}
	sources, err := fs.Glob(files, "files/modes/*.md")
	if err != nil {
		return nil, err
	}
	var written []File
	for _, source := range sources {
		file := File{Path: existing[path.Base(source)]}
		if file.Path == "" {
			if file, err = create(filepath.Join(folders[0].Path, path.Base(source)), source); err != nil {
				return nil, err
			}
		}
		written = append(written, file)
	}
	return written, nil
}

func create(target, source string) (File, error) {
	data, err := files.ReadFile(source)
	if err == nil {
		err = safefile.Create(target, data, 0o666)
	}
	if errors.Is(err, fs.ErrExist) {
		return File{Path: target}, nil
	}
	return File{Path: target, Created: true}, err
}
