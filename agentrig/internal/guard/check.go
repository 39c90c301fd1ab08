package guard

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/shared/file/fspath"
	"github.com/rigkit-dev/rigkit/shared/shell"
)

// Denial says why something may not be done.
type Denial struct {
	// Guard is what the guard forbids, and Path the file that it covers, if it is one for paths.
	Guard  string `json:"guard"`
	Path   string `json:"path,omitempty"`
	Reason string `json:"reason,omitempty"`
}

// Message returns what the model is told.
func (d *Denial) Message() string {
	message := fmt.Sprintf("Blocked by the guard %q", d.Guard)
	if d.Path != "" {
		message += ", which covers " + d.Path
	}
	if d.Reason == "" {
		return message + ". Do not work around it; ask the user if you need this."
	}
	return message + ". " + d.Reason
}

// Check returns the first guard that forbids any of the effects, or nil.
func Check(guards []Deny, effects shell.Effects, place shell.Place) *Denial {
	if effects.TooComplex && len(guards) > 0 {
		return &Denial{Guard: "limits", Reason: "The command is too long or too deeply nested to check. Split it up."}
	}
	views := viewsOf(effects.Files, place)
	for _, deny := range guards {
		if deny.forbidsAny(effects.Commands, place) {
			return &Denial{Guard: deny.String(), Reason: deny.Reason}
		}
		for _, v := range views {
			if deny.forbids(v.file, v.place) {
				return &Denial{Guard: deny.String(), Path: Relative(v.place.Root, v.file.Path), Reason: deny.Reason}
			}
		}
	}
	return checkSearches(guards, effects.Searches, place)
}

// checkSearches denies a search only if it would show a guarded file's lines, since most folders hold such a file.
func checkSearches(guards []Deny, searches []shell.Search, place shell.Place) *Denial {
	if !slices.ContainsFunc(guards, func(deny Deny) bool { return len(deny.Read) > 0 }) {
		return nil
	}
	guardOf := func(path string) int {
		return slices.IndexFunc(guards, func(deny Deny) bool { return MatchesPath(deny.Read, path, place) })
	}
	for _, search := range searches {
		if path := search.FirstShown(func(path string) bool { return guardOf(path) >= 0 }); path != "" {
			deny := guards[guardOf(path)]
			return &Denial{
				Guard: deny.String(), Path: Relative(place.Root, path),
				Reason: strings.TrimSpace(deny.Reason + " Leave that file out of the search, as with --exclude."),
			}
		}
	}
	return nil
}

// view is a file as it is named, or as it really is.
type view struct {
	file  shell.File
	place shell.Place
}

// viewsOf adds where links lead, since either name may be the guarded one.
func viewsOf(files []shell.File, place shell.Place) []view {
	if len(files) == 0 {
		return nil
	}
	resolved := shell.Place{Root: fspath.Real(place.Root), Home: fspath.Real(place.Home)}
	var views []view
	for _, file := range files {
		target := fspath.Resolve(file.Path)
		if file.Access == shell.Remove { // which takes a link, and not what that leads to
			target = filepath.Join(fspath.Resolve(filepath.Dir(file.Path)), filepath.Base(file.Path))
		}
		if views = append(views, view{file, place}); target != file.Path || resolved.Root != place.Root {
			views = append(views, view{shell.File{Path: target, Access: file.Access}, resolved})
		}
	}
	return views
}

func (d Deny) forbidsAny(commands []shell.Command, place shell.Place) bool {
	if d.Command == "" || len(commands) == 0 {
		return false
	}
	words, err := d.Words()
	if err != nil {
		return false // compile has refused it
	}
	want := shell.NewCommand(words)
	return slices.ContainsFunc(commands, func(have shell.Command) bool { return matchesCommand(want, have, place.Home) })
}

func (d Deny) forbids(file shell.File, place shell.Place) bool {
	holdsGuarded := func(pattern string) bool { return ParsePattern(pattern).liesBelow(file.Path, place) }
	return (file.Access == shell.Read || file.Access == shell.Patch) && MatchesPath(d.Read, file.Path, place) ||
		file.Access != shell.Read && MatchesPath(d.Edit, file.Path, place) ||
		file.Access == shell.Remove && slices.ContainsFunc(d.Edit, holdsGuarded)
}

// Relative returns a path from root with forward slashes, or as it is if it lies elsewhere.
func Relative(root, file string) string {
	if name, ok := fspath.Below(root, file); ok {
		return filepath.ToSlash(name)
	}
	return file
}
