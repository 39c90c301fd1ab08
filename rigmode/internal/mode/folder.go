package mode

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/rigkit-dev/rigkit/rigmode/internal/config"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/file/fspath"
)

// Source tells whose a mode is.
type Source string

// The sources.
const (
	User    Source = "user"
	Project Source = "project"
)

// Folder is a folder of mode files.
type Folder struct {
	Path   string `json:"path"`
	Source Source `json:"source"`
	// root, if set, is the repository that supplies the folder and that its links may not leave.
	root string
	// optional means that the user did not name the folder, and need not hear that it is missing.
	optional bool
}

// Folders returns the folders to load, first the user's and then the
// repository's. Those given on the command line replace the configured ones.
func Folders(at config.Place, given, configured []string) []Folder {
	paths := given
	if len(paths) == 0 {
		paths = configured
	}
	var folders []Folder
	if len(paths) == 0 {
		folders = append(folders, userFolder(at, at.UserModes(), false))
	}
	for _, path := range paths {
		folders = append(folders, userFolder(at, at.Expand(path), len(given) == 0))
	}
	if at.Foreign {
		return slices.DeleteFunc(folders, func(f Folder) bool { return f.Source == Project })
	}
	project := Folder{Path: at.ProjectModes(), Source: Project, root: at.Root, optional: true}
	if i := slices.IndexFunc(folders, func(f Folder) bool { return f.Path == project.Path }); i >= 0 {
		folders[i] = project
		return folders
	}
	return append(folders, project)
}

// Alone returns a folder named on the command line, to be loaded without any other.
func Alone(at config.Place, path string) ([]Folder, error) {
	folder := userFolder(at, at.Expand(path), false)
	if info, err := os.Stat(folder.Path); err != nil || !info.IsDir() {
		return nil, exitcode.New("missing_folder", "%s is not a folder", folder.Path).
			WithHint("name a folder of mode files")
	}
	return []Folder{folder}, nil
}

// userFolder locates a folder that the user named. A relative path in the
// configuration names one in whichever repository the prompt comes from.
func userFolder(at config.Place, path string, configured bool) Folder {
	if filepath.IsAbs(path) || !configured {
		absolute, err := filepath.Abs(path)
		if err != nil {
			absolute = path
		}
		return Folder{Path: absolute, Source: User}
	}
	path = filepath.Join(at.Dir, path)
	if fspath.Holds(at.Root, path) {
		return Folder{Path: path, Source: Project, root: at.Root}
	}
	return Folder{Path: path, Source: User}
}
