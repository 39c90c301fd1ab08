package pack

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/agentrig/internal/compile"
	"github.com/rigkit-dev/rigkit/shared/agent/settings/mcp"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/file/textfile"
)

// Limits on what is taken from one pack.
const (
	maxFiles     = 10_000
	maxBytes     = 64 * textfile.MiB
	maxListing   = 32 * textfile.MiB // of all the paths in the repository
	maxLinks     = 40
	maxLinkBytes = 4096
)

// item is a file or a server of a pack.
type item struct {
	// key is its place in the repository, and from its path in the pack.
	key, from  string
	data       []byte
	executable bool
	server     mcp.Entry
}

func refusal(format string, args ...any) *exitcode.Error {
	return exitcode.New("unsafe_pack", format, args...).WithHint("nothing was changed; tell the pack's author")
}

func tooLarge() error {
	return exitcode.New("too_large", "the pack is past the limit of %d files or %d MiB", maxFiles, maxBytes>>20).
		WithHint("take a part of it with --path")
}

// contents returns what a pack of that name holds, by key.
func (s *snapshot) contents(ctx context.Context, pack string) ([]item, error) {
	l := layoutOf(pack, s.entries)
	if err := s.followLinks(ctx, l); err != nil {
		return nil, err
	}
	var items []item
	var entries []entry
	var size int64
	for _, name := range slices.Sorted(maps.Keys(s.entries)) {
		e, key := s.entries[name], l.destination(name)
		switch {
		case key == "":
		case !isPortable(name):
			return nil, refusal("the pack's path %q could lead out of its folder", name)
		case e.mode == submoduleMode:
			return nil, refusal("the pack's %s is a submodule, which leaves the pack", name)
		case unitOf(pack, key) != "" || slices.Contains(serverFiles, key):
			items, entries = append(items,
				item{key: key, from: name, executable: e.mode == executableMode}), append(entries, e)
			size += e.size
		}
	}
	if len(items) > maxFiles || size > maxBytes {
		return nil, tooLarge()
	}
	data, err := s.read(ctx, entries)
	if err != nil {
		return nil, err
	}
	var all []item
	for i, it := range items {
		parts, err := it.holding(data[i])
		if err != nil {
			return nil, err
		}
		all = append(all, parts...)
	}
	return all, nil
}

// holding returns what a file with that content brings: itself, or each of its servers.
func (it item) holding(data []byte) ([]item, error) {
	if it.data = compile.WithoutPolicy(data); len(it.data) == 0 && len(data) > 0 {
		return nil, nil // compile writes it here too
	}
	if err := it.inspect(); err != nil {
		return nil, err
	}
	if !slices.Contains(serverFiles, it.key) {
		return []item{it}, nil
	}
	text, err := textfile.Decode("the pack's "+it.from, data)
	if err != nil {
		return nil, err
	}
	doc, err := mcp.Source.Parse("the pack's "+it.from, text)
	if err != nil {
		return nil, err
	}
	var servers []item
	for _, name := range doc.Names() {
		entry, err := doc.Entry(name)
		if err != nil {
			return nil, refusal("the pack's %s: server %q: %w", it.from, name, err)
		}
		servers = append(servers, item{key: it.key + "#" + name, from: it.from, data: serverData(entry), server: entry})
	}
	return servers, nil
}

// followLinks puts what they lead to in place of the links among the files that are taken.
func (s *snapshot) followLinks(ctx context.Context, l layout) error {
	var names []string
	var links []entry
	for _, name := range slices.Sorted(maps.Keys(s.entries)) {
		if e := s.entries[name]; e.mode == linkMode && e.size <= maxLinkBytes {
			names, links = append(names, name), append(links, e)
		}
	}
	data, err := s.read(ctx, links)
	if err != nil {
		return err
	}
	f := follower{entries: maps.Clone(s.entries), targets: map[string]string{}, copies: s.entries}
	f.names = slices.Sorted(maps.Keys(f.entries))
	for i, name := range names {
		f.targets[name] = string(data[i])
	}
	for _, name := range f.names {
		leadsToSources := slices.ContainsFunc(sourceDirs, func(dir string) bool {
			return strings.HasPrefix(dir, name+"/")
		})
		if f.entries[name].mode != linkMode || l.destination(name) == "" && !leadsToSources {
			continue
		}
		delete(s.entries, name)
		if err := f.copy(name, name, 0); err != nil {
			return err
		}
	}
	return nil
}

// follower follows links within a commit.
type follower struct {
	entries map[string]entry
	names   []string // sorted
	targets map[string]string
	// copies gets an entry for each file that a link leads to, and steps counts the work.
	copies map[string]entry
	steps  int
}

// copy gives the file or the folder that a link leads to the path at.
func (f *follower) copy(link, at string, depth int) error {
	target := f.targets[link]
	to := path.Join(path.Dir(link), target)
	switch {
	case path.IsAbs(target) || to == ".." || strings.HasPrefix(to, "../"):
		return refusal("the pack's link %s leads out of the pack, to %s", link, target)
	case depth > maxLinks:
		return refusal("the pack's link %s leads in a circle", link)
	}
	start, _ := slices.BinarySearch(f.names, to)
	found := false
	for _, name := range f.names[start:] {
		below, ok := strings.CutPrefix(name, to)
		if !ok {
			break
		}
		if f.steps++; f.steps > maxFiles {
			return tooLarge()
		}
		switch {
		case below != "" && below[0] != '/':
			continue
		case f.entries[name].mode != linkMode:
			f.copies[at+below] = f.entries[name]
		default:
			if err := f.copy(name, at+below, depth+1); err != nil {
				return err
			}
		}
		found = true
	}
	if !found {
		return refusal("the pack's link %s leads to no file of the pack", link)
	}
	return nil
}
