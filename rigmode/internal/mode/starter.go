package mode

import (
	"embed"
	"errors"
	"io/fs"
	"path/filepath"

	"github.com/rigkit-dev/rigkit/rigmode/internal/config"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/file/safefile"
	"github.com/rigkit-dev/rigkit/shared/file/textfile"
	"github.com/rigkit-dev/rigkit/shared/finding"
)

// starterFiles has today's files, and under superseded/ those of each earlier release that changed
// them. By those, a file is known not to have been edited.
//
//go:embed starter
var starterFiles embed.FS

const starterConfig = "config.toml"

// An origin tells whether a file is still as init wrote it.
type origin int

const (
	edited origin = iota // or never a starter
	currentStarter
	outdatedStarter
)

// originOf compares the file at path with each version of the starter file called name.
// Line endings and a BOM, which git or an editor may have changed, are no edit.
func originOf(path, name string) origin {
	current, err := starterFiles.ReadFile("starter/" + name)
	if err != nil {
		return edited
	}
	text, err := textfile.Read(path, maxFileSize)
	if err != nil {
		return edited
	}
	holds := func(data []byte) bool {
		starter, err := textfile.Decode(name, data)
		return err == nil && starter == text
	}
	if holds(current) {
		return currentStarter
	}
	releases, _ := starterFiles.ReadDir("starter/superseded")
	for _, release := range releases {
		if data, err := starterFiles.ReadFile("starter/superseded/" + release.Name() + "/" + name); err == nil &&
			holds(data) {
			return outdatedStarter
		}
	}
	return edited
}

func starterMode(name string) string { return "modes/" + name + ".md" }

func (m *Mode) origin() origin { return originOf(m.Path, starterMode(m.Name)) }

// IsStarter reports whether the mode's file is one that init wrote, and that nobody has edited.
func (m *Mode) IsStarter() bool { return m.origin() != edited }

// givesWay reports whether the user's file for a mode is only a starter, and the team's is not an older one.
func givesWay(name, usersPath, teamsPath string) bool {
	own := originOf(usersPath, starterMode(name))
	return own == outdatedStarter || own == currentStarter && originOf(teamsPath, starterMode(name)) != outdatedStarter
}

// Upgrades names the files that init would upgrade.
func Upgrades(at config.Place, modes []*Mode) (findings []finding.Finding) {
	report := func(path, command string) {
		findings = append(findings, finding.Warning("outdated_starter", "this starter file has a newer version").
			At(path, 0).WithHint("run %q to upgrade it; files that you edited are left alone", command))
	}
	if originOf(at.ConfigFile(), starterConfig) == outdatedStarter {
		report(at.ConfigFile(), "rigmode init")
	}
	for _, m := range modes {
		switch {
		case m.origin() != outdatedStarter:
		case m.Source == Project:
			report(m.Path, "rigmode init --project")
		default:
			report(m.Path, "rigmode init")
		}
	}
	return findings
}

// StarterFile is a file that a new user begins with. If it was neither created nor upgraded, it was kept.
type StarterFile struct {
	Path     string `json:"path"`
	Created  bool   `json:"created"`
	Upgraded bool   `json:"upgraded"`
}

// InitUser writes the configuration, and the modes into the first of the user's folders.
func InitUser(at config.Place) ([]StarterFile, error) {
	configFile, err := writeStarter(at.ConfigFile(), starterConfig)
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
	modes, err := writeModes(own)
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
	return writeModes([]Folder{{Path: at.ProjectModes(), root: at.Root}})
}

// writeModes writes into the first folder. It adds no mode whose name any of the
// folders already has, since a starter could otherwise hide it.
func writeModes(folders []Folder) ([]StarterFile, error) {
	existing := map[string]string{}
	modes, _ := Load(folders)
	for _, m := range modes {
		existing[m.Name+".md"] = m.Path
	}
	starters, err := fs.ReadDir(starterFiles, "starter/modes")
	if err != nil {
		return nil, err
	}
	var written []StarterFile
	for _, starter := range starters {
		name := "modes/" + starter.Name()
		var file StarterFile
		if path, ok := existing[starter.Name()]; ok {
			file, err = writeStarter(path, name)
		} else {
			file, err = createStarter(filepath.Join(folders[0].Path, starter.Name()), name)
		}
		if err != nil {
			return nil, err
		}
		written = append(written, file)
	}
	return written, nil
}

// writeStarter creates target, or upgrades it if it is an earlier starter.
func writeStarter(target, name string) (StarterFile, error) {
	if originOf(target, name) != outdatedStarter {
		return createStarter(target, name)
	}
	data, err := starterFiles.ReadFile("starter/" + name)
	if err == nil {
		err = safefile.Write(target, data, 0o666)
	}
	return StarterFile{Path: target, Upgraded: true}, err
}

func createStarter(target, name string) (StarterFile, error) {
	data, err := starterFiles.ReadFile("starter/" + name)
	if err == nil {
		err = safefile.Create(target, data, 0o666)
	}
	if errors.Is(err, fs.ErrExist) {
		return StarterFile{Path: target}, nil
	}
	return StarterFile{Path: target, Created: true}, err
}
