package improve

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/rigkit-dev/rigkit/akbench/internal/cell/plugin"
	"github.com/rigkit-dev/rigkit/shared/file/fspath"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

// patch returns what turns the user's files into a candidate's, by their paths from the root. text is the
// candidate's version. It fails where links, or the next compile, would keep a patch from giving just that.
func (s *source) patch(removes []string, text files) (workspace.Diff, error) {
	var diff workspace.Diff
	for _, p := range s.pieces() {
		after, err := p.without(removes)
		if p == s.text && text != nil {
			after = text
		}
		if err != nil {
			return nil, err
		}
		for _, change := range changes(p.Files, after) {
			if !slices.Equal(compiledBlocks(change.Old), compiledBlocks(change.New)) {
				return nil, fmt.Errorf("the change reaches into a block of %s that agentrig compiles", change.Path)
			}
			placed, err := s.place(p, change, after)
			if err != nil {
				return nil, err
			}
			diff = append(diff, placed)
		}
	}
	slices.SortStableFunc(diff, func(a, b workspace.Change) int { return strings.Compare(a.Path, b.Path) })
	return slices.CompactFunc(diff, func(a, b workspace.Change) bool { return a.Path == b.Path }), nil
}

func compiledBlocks(file *workspace.File) []string {
	return plugin.CompiledBlock().FindAllString(plugin.Text(file), -1)
}

// place finds the file on the disk that a change is to. An edit follows a link, and a deletion takes the link itself.
func (s *source) place(p *piece, change workspace.Change, after files) (workspace.Change, error) {
	name, path := change.Path, filepath.Join(p.Folder, change.Path)
	if change.Old == nil && fspath.Taken(path) {
		return change, fmt.Errorf("%s is already there, and is no part of the plugin", name)
	}
	target := fspath.Resolve(path)
	if change.New == nil {
		target = filepath.Join(fspath.Real(filepath.Dir(path)), filepath.Base(path))
	}
	for _, other := range p.aliases(name, target) {
		if !bytes.Equal(after[other].Content(), change.New.Content()) {
			return change, fmt.Errorf("%s and %s are one file, through a link", name, other)
		}
	}
	rel, inside := fspath.Below(s.root, target)
	if !inside {
		return change, fmt.Errorf("%s leads out of %s, through a link", name, s.root)
	}
	change.Path = filepath.ToSlash(rel)
	if info, err := os.Lstat(target); err == nil {
		onDisk, err := workspace.ReadFile(target, info.Mode())
		if err != nil || onDisk == nil {
			return change, fmt.Errorf("%s cannot be read as a file", name)
		}
		if onDisk.Mode != workspace.Symlink {
			onDisk.Data = change.Old.Data // what was tested, even if the user has since edited it
		}
		if change.Old = onDisk; change.New != nil {
			change.New = &workspace.File{Mode: onDisk.Mode, Data: change.New.Data}
		}
	}
	return change, nil
}

// aliases returns the piece's other names for the file at target.
func (p *piece) aliases(name, target string) (others []string) {
	for other, file := range p.Files {
		if other != name && bytes.Equal(file.Data, p.Files[name].Content()) &&
			fspath.Real(filepath.Join(p.Folder, other)) == target {
			others = append(others, other)
		}
	}
	return others
}

// savedLike returns a file with that text, in the encoding and with the line endings of
// another, which may be nil. A patch then touches only the lines that have changed.
func savedLike(was *workspace.File, text string) *workspace.File {
	file, raw := &workspace.File{Mode: workspace.Regular}, string(was.Content())
	if was != nil && was.Mode == workspace.Executable {
		file.Mode = was.Mode
	}
	orders := map[string]binary.ByteOrder{"\xff\xfe": binary.LittleEndian, "\xfe\xff": binary.BigEndian}
	order, wide := orders[raw[:min(2, len(raw))]]
	if wide {
		units := make([]uint16, len(raw)/2)
		_, _ = binary.Decode([]byte(raw), order, units) // there are enough bytes
		raw = string(utf16.Decode(units))
	}
	if text = withEndingsOf(raw, text); strings.HasPrefix(raw, byteOrderMark) {
		text = byteOrderMark + text
	}
	if file.Data = []byte(text); wide {
		file.Data, _ = binary.Append(nil, order, utf16.Encode([]rune(text))) // any slice of units encodes
	}
	return file
}

const byteOrderMark = "\uFEFF"

// withEndingsOf ends each line as raw ends that line, or else most of its lines.
func withEndingsOf(raw, text string) string {
	if !strings.Contains(raw, "\n") && strings.Contains(raw, "\r") {
		return strings.ReplaceAll(text, "\n", "\r")
	}
	usual, endings := "\n", map[string]string{}
	if 2*strings.Count(raw, "\r\n") > strings.Count(raw, "\n") {
		usual = "\r\n"
	}
	for line := range strings.Lines(strings.TrimPrefix(raw, byteOrderMark)) {
		if bare := strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r"); bare != "" && bare != line {
			endings[bare] = line[len(bare):]
		}
	}
	var saved strings.Builder
	for line := range strings.Lines(text) {
		bare, ended := strings.CutSuffix(line, "\n")
		saved.WriteString(bare)
		if ending, known := endings[bare]; ended && known {
			saved.WriteString(ending)
		} else if ended {
			saved.WriteString(usual)
		}
	}
	return saved.String()
}
