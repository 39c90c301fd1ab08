package compile

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/agentrig/internal/target"
	"github.com/rigkit-dev/rigkit/shared/file/safefile"
)

// settingKey returns how the state's keys start for the names in a setting.
func settingKey(file string, setting safefile.Path) string {
	return file + "#" + settingMark + strings.Join(setting, "/") + "/"
}

// emptyKey returns how the state's keys start for the objects and lists that the user had, empty, in a file.
func emptyKey(file string) string { return settingKey(file, safefile.Path{"(empty)"}) }

// keepRecords carries over the records whose keys start with prefix.
func (b *Build) keepRecords(prefix string) {
	for _, name := range b.recordedAfter(prefix) {
		b.keepRecord(prefix + name)
	}
}

// editSettings stages an edit, at or below the given paths, to a JSON file of the user's. Taking entries
// out removes what they leave empty, even the file, unless it was there before they came.
func (b *Build) editSettings(file, reason string, paths []safefile.Path, edit func(*safefile.JSON) error) error {
	doc, err := target.ReadSettings(b.p, file)
	if err != nil {
		return err
	}
	keyOf := func(path safefile.Path) string { return emptyKey(file) + "." + strings.Join(path, ".") }
	var theirs []safefile.Path
	for _, path := range paths {
		for depth := range len(path) + 1 {
			if b.State.Outputs[keyOf(path[:depth])] != "" || b.p.Exists(file) && doc.IsEmpty(path[:depth]) {
				theirs = append(theirs, path[:depth])
			}
		}
	}
	before := slices.Clone(doc.Bytes())
	doc.Keep(theirs...)
	if err := edit(doc); err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	isBlank := doc.IsEmpty(nil) && string(bytes.Trim(doc.Bytes(), "{} \t\r\n")) == ""
	doc.Keep()
	for _, path := range theirs {
		if delete(b.records, keyOf(path)); !doc.IsEmpty(path) {
			b.record(keyOf(path), "", nil)
		}
	}
	if bytes.Equal(before, doc.Bytes()) {
		return nil
	}
	return b.stageShared(plan.Change{Path: file, Reason: reason, Data: doc.Bytes()}, isBlank)
}

// stageShared stages the new bytes of a file that people edit too, or its removal if it held only agentrig's part.
func (b *Build) stageShared(change plan.Change, isBlank bool) error {
	if isBlank && !b.p.IsLink(change.Path) {
		change.Data = nil
		return b.p.Remove(change)
	}
	present, err := b.p.Read(change.Path)
	if err != nil {
		return err
	}
	change.Executable = present.Executable
	return b.p.Write(change)
}
