package mode

import (
	"embed"
	"errors"
	"io/fs"
	"path"
	"path/filepath"

	"github.com/rigkit-dev/rigkit/rigmode/internal/config"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/file/safefile"
)

//go:embed starter
var starterFiles embed.FS

// StarterFile is a file that a new user begins with. If it was not created, the user already had one.
type StarterFile struct {
	Path    string `json:"path"`
	Created bool   `json:"created"`
}

// InitUser writes the configuration, and the modes into the first of the user's folders.
func InitUser(at config.Place) ([]StarterFile, error) {
	configFile, err := createStarter(at.ConfigFile(), "starter/config.toml")
	if err != nil {
		return nil, err
	}
	settings, _ := config.Load(at.ConfigFile())
	var own []Folder
	for _, folder := range Folders(at, nil, settings.ModesDirs) {
		if folder.Source == User {
			own = append(own, folder)
		}
	}
	if len(own) == 0 {
		return nil, exitcode.New("no_user_folder", "%s lists no folder of your own in modes_dirs", at.ConfigFile()).
			WithHint(`add one such as "~/.config/rigmode/modes", or run "rigmode init --project"`)
	}
	modes, err := createModes(own)
	return append([]StarterFile{configFile}, modes...), err
}

// InitProject writes the modes into the repository.
func InitProject(at config.Place) ([]StarterFile, error) {
	if err := at.RequireOwnProject(); err != nil {
		return nil, err
	}
	if !config.InWorkTree(at.Root, at.ProjectModes()) {
		return nil, exitcode.New("outside_repository", "%s links to outside the repository", at.ProjectModes()).
			WithHint("replace the link with a real folder")
	}
	return createModes([]Folder{{Path: at.ProjectModes()}})
}

// createModes writes into the first folder. It leaves out a mode whose name any
// of the folders already has, since a starter could otherwise hide it.
func createModes(folders []Folder) ([]StarterFile, error) {
	existing := map[string]string{}
	modes, _ := Load(folders)
	for _, m := range modes {
		existing[m.Name+".md"] = m.Path
	}
	sources, err := fs.Glob(starterFiles, "starter/modes/*.md")
	if err != nil {
		return nil, err
	}
	var written []StarterFile
	for _, source := range sources {
		file := StarterFile{Path: existing[path.Base(source)]}
		if file.Path == "" {
			if file, err = createStarter(filepath.Join(folders[0].Path, path.Base(source)), source); err != nil {
				return nil, err
			}
		}
		written = append(written, file)
	}
	return written, nil
}

func createStarter(target, source string) (StarterFile, error) {
	data, err := starterFiles.ReadFile(source)
	if err == nil {
		err = safefile.Create(target, data, 0o666)
	}
	if errors.Is(err, fs.ErrExist) {
		return StarterFile{Path: target}, nil
	}
	return StarterFile{Path: target, Created: true}, err
}
