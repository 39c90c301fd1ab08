// Package config finds the user's folders and repository, and reads config.toml. A key that is
// wrong is reported and left at its default, and the others still take effect.
package config

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/rigkit-dev/rigkit/rigmode/internal/match"
	"github.com/rigkit-dev/rigkit/rigmode/internal/rawfile"
	"github.com/rigkit-dev/rigkit/shared/file/fspath"
	"github.com/rigkit-dev/rigkit/shared/file/textfile"
	"github.com/rigkit-dev/rigkit/shared/finding"
)

const (
	formatVersion = 1
	maxSize       = 256 * textfile.KiB
)

// Config is the user's configuration.
type Config struct {
	// ModesDirs replaces the default folder of the user's modes.
	ModesDirs []string
	// Markers are the terms that make a prompt's first line a pushback.
	Markers match.Terms
}

// Load reads the file at path, which need not exist.
func Load(path string) (Config, []finding.Finding) {
	var text string
	err := rawfile.Read(nil, path, maxSize, func(data []byte) (err error) {
		text, err = textfile.Decode(path, data)
		return err
	})
	switch {
	case errors.Is(err, fs.ErrNotExist):
		if spelled := fspath.AsSpelled(path); spelled != path {
			return Load(spelled)
		}
		return Config{}, nil
	case err != nil:
		return Config{}, []finding.Finding{finding.Unreadable(path, err)}
	}
	config, findings := parse(text)
	for i := range findings {
		findings[i].Path = path
	}
	return config, findings
}

func parse(text string) (Config, []finding.Finding) {
	var config Config
	settings, findings := readSettings(text)
	for _, s := range settings {
		var problems []finding.Finding
		switch strings.ToLower(s.key) {
		case "modes_dirs":
			config.ModesDirs, problems = s.list()
		case "gate.markers":
			config.Markers.Triggers, problems = s.list()
		case "gate.openers":
			config.Markers.Openers, problems = s.phrases()
		case "gate.words":
			config.Markers.Words, problems = s.phrases()
		case "version":
			// "1" and 1.0 mean the same. The usual spelling comes first, since fmt is slow to start.
			if s.value != int64(formatVersion) && fmt.Sprint(s.value) != fmt.Sprint(formatVersion) {
				return Config{}, []finding.Finding{
					finding.Error("newer_format",
						"the file is ignored: it has version %v, and this rigmode reads version %d",
						s.value, formatVersion).
						At("", s.line).WithHint("upgrade rigmode"),
				}
			}
		case "markers", "openers", "words":
			problems = append(problems, finding.Warning("unknown_key", "%s is ignored outside [gate]", s.key).
				At("", s.line).WithHint("put a line [gate] above it"))
		case "gate.modes_dirs":
			problems = append(problems, finding.Warning("unknown_key", "modes_dirs is ignored inside [gate]").
				At("", s.line).WithHint("move it above [gate]"))
		default:
			valid := []string{"version", "modes_dirs", "gate.markers", "gate.openers", "gate.words"}
			problems = append(problems, finding.UnknownKey(s.key, valid).At("", s.line))
		}
		findings = append(findings, problems...)
	}
	return config, findings
}

func (s setting) phrases() ([]string, []finding.Finding) {
	texts, findings := s.list()
	phrases, err := match.ValidPhrases(texts)
	if err != nil {
		findings = append(findings,
			finding.Error("bad_value", "%v", err).At("", s.line).WithHint("correct it; until then it is ignored"))
	}
	return phrases, findings
}

// list returns the strings of a list, and a finding if it holds anything else.
func (s setting) list() (texts []string, findings []finding.Finding) {
	items, valid := s.value.([]any)
	for _, item := range items {
		text, isText := item.(string)
		if valid = valid && isText; strings.TrimSpace(text) != "" {
			texts = append(texts, text)
		}
	}
	if !valid {
		findings = append(findings, finding.Error("bad_value", "%s must be a list of strings", s.key).
			At("", s.line).WithHint(`write it as ["one", "another"]`))
	}
	return texts, findings
}
