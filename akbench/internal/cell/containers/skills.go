package containers

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/shared/file/textfile"
	"github.com/rigkit-dev/rigkit/shared/sandbox/container"
)

// maxMarker limits the size of a file by which a copy is known.
const maxMarker = 16 * textfile.MiB

// Withhold removes every copy that the container has of some entries of the task's folder of skills. The copies of
// the others stay as the image has them, with whatever it has installed in them. It comes before Apply.
func (s *Session) Withhold(ctx context.Context, entries []string) error {
	t := s.prepared.task
	if t.Container.Skills == "" {
		return nil
	}
	copies, err := s.findSkills(ctx, os.DirFS(t.Path(t.Container.Skills)))
	if err != nil {
		return err
	}
	var kept, withheld []string
	for _, place := range slices.Sorted(maps.Keys(copies)) {
		if slices.Contains(entries, copies[place]) {
			withheld = append(withheld, place)
		} else {
			kept = append(kept, place)
		}
	}
	if s.keptSkills, err = s.Save(ctx, kept); err != nil {
		return err
	}
	if s.withheldSkills, err = s.Save(ctx, withheld); err != nil {
		return err
	}
	return s.CopyIn(ctx, container.Copy{To: "/", Remove: withheld})
}

// withAllSkills brings the withheld skills back while one of the task's own scripts runs, since some use their code.
func (s *Session) withAllSkills(ctx context.Context, script func() error) error {
	agents, err := s.Save(ctx, s.withheldSkills.Paths()) // A plugin may have put its own there.
	if err != nil {
		return err
	}
	defer agents.Close()
	if err := s.restoreSkills(ctx, s.withheldSkills); err != nil {
		return err
	}
	return errors.Join(script(), s.restoreSkills(ctx, agents))
}

func (s *Session) restoreSkills(ctx context.Context, skills *container.Snapshot) error {
	return s.Restore(ctx, skills, s.prepared.task.Container.User)
}

// findSkills searches the whole container, since a Dockerfile can copy in any way. It returns the path of each copy,
// with the entry of the folder of skills that it is of.
func (s *Session) findSkills(ctx context.Context, skills fs.FS) (map[string]string, error) {
	markers, err := markersOf(skills)
	if err != nil || len(markers) == 0 {
		return nil, err
	}
	var names []string
	for _, m := range markers {
		names = append(names, path.Base(m.name))
	}
	found, err := s.Find(ctx, names...)
	if err != nil {
		return nil, err
	}
	copies, besideSkill := map[string]string{}, map[string]bool{}
	for _, file := range found {
		base := path.Base(file)
		read, err := s.ReadFiles(ctx, path.Dir(file), []string{base}, 2*maxMarker)
		if err != nil && !errors.Is(err, container.ErrTooLarge) {
			return nil, err
		}
		for _, m := range markers {
			for _, place := range m.copyAround(file, string(read[base].Data)) {
				copies[place] = m.entry()
				besideSkill[path.Dir(place)] = besideSkill[path.Dir(place)] || m.isSkill()
			}
		}
	}
	// Away from the skills, a file such as their licence belongs to something else.
	if slices.ContainsFunc(markers, marker.isSkill) {
		maps.DeleteFunc(copies, func(place, _ string) bool { return !besideSkill[path.Dir(place)] })
	}
	return copies, nil
}

// A marker is a file of the folder of skills, by which a copy of its entry there is known.
type marker struct {
	name, content string
	// beside names the files and folders of its skill, if it is a skill's main page.
	beside []string
}

func (m marker) isSkill() bool { return m.beside != nil }

func (m marker) entry() string {
	entry, _, _ := strings.Cut(m.name, "/")
	return entry
}

// markersOf takes each skill's main page, and the largest file of each entry that has none.
func markersOf(skills fs.FS) (markers []marker, err error) {
	largest, hasPage := map[string]marker{}, map[string]bool{}
	err = fs.WalkDir(skills, ".", func(name string, file fs.DirEntry, err error) error {
		if err != nil || !file.Type().IsRegular() {
			return err
		}
		m, isPage := marker{name: name}, strings.EqualFold(file.Name(), "SKILL.md")
		if info, err := file.Info(); err != nil || info.Size() > maxMarker ||
			!isPage && (hasPage[m.entry()] || info.Size() <= int64(len(largest[m.entry()].content))) {
			return err
		}
		content, err := fs.ReadFile(skills, name)
		if m.content = string(content); err != nil || !isPage {
			largest[m.entry()] = m
			return err
		}
		beside, err := fs.ReadDir(skills, path.Dir(name))
		for _, other := range beside {
			m.beside = append(m.beside, other.Name())
		}
		markers, hasPage[m.entry()] = append(markers, m), true
		return err
	})
	for entry, m := range largest {
		if !hasPage[entry] {
			markers = append(markers, m)
		}
	}
	return markers, err
}

// copyAround returns the paths that make up the copy to which a file of the container belongs, if it is the marker.
func (m marker) copyAround(file, content string) (places []string) {
	isSame := content == m.content
	// Under its own name a skill counts even if the Dockerfile has edited it.
	if folder, named := strings.CutSuffix(file, "/"+m.name); named && (isSame || m.isSkill() && m.name != m.entry()) {
		return []string{folder + "/" + m.entry()}
	}
	if isSame && path.Base(file) == path.Base(m.name) {
		// The folder that it was copied into may hold other things too.
		for _, name := range m.beside {
			places = append(places, path.Join(path.Dir(file), name))
		}
	}
	return places
}
