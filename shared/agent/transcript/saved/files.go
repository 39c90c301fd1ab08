package saved

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/rigkit-dev/rigkit/shared/agent"
	"github.com/rigkit-dev/rigkit/shared/agent/settings"
	"github.com/rigkit-dev/rigkit/shared/file/fspath"
)

// maxRecord is the longest record that is read. Records hold whole images and files.
const maxRecord = 16 << 20

// A parser reads one transcript's records into a log, and reports whether it knew each one's type.
type parser interface {
	read(record gjson.Result) (known bool)
}

// A store is where an agent keeps transcripts in JSON Lines.
type store struct {
	agent *agent.Agent
	// dir lies in the agent's own folder, and each transcript's path has part in it.
	dir, part string
	open      func(l *log, path string) parser
}

func stores() []store {
	return []store{
		{agent.ClaudeCode, "projects", "", newClaude},
		{agent.Codex, "archived_sessions", "/rollout-", newCodex},
		{agent.Codex, "sessions", "/rollout-", newCodex},
		{agent.Copilot, "session-state", "/events.jsonl", newCopilot},
		{agent.Gemini, "tmp", geminiChats, newGemini},
	}
}

type file struct {
	store
	path    string
	changed time.Time
}

// findFiles lists the transcripts that were written to since the given time.
func findFiles(home string, since time.Time) (files []file, problems []error) {
	for _, s := range stores() {
		first := len(files)
		dir := fspath.Real(filepath.Join(settings.UserDir(s.agent, home), s.dir))
		_ = filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
			if err == nil && strings.HasSuffix(path, ".jsonl") && strings.Contains(filepath.ToSlash(path), s.part) {
				var info fs.FileInfo
				if info, err = os.Stat(path); err == nil && info.Mode().IsRegular() && !info.ModTime().Before(since) {
					files = append(files, file{s, path, info.ModTime()})
				}
			}
			if err != nil && !errors.Is(err, fs.ErrNotExist) {
				problems = append(problems, err)
			}
			return nil
		})
		// The oldest first, so that copied history counts for the session that it came from.
		slices.SortStableFunc(files[first:], func(a, b file) int { return a.changed.Compare(b.changed) })
	}
	return files, problems
}

// read returns the file's log, which is empty if the session is out of scope.
func (f file) read(within scope) *log {
	l := &log{agent: f.agent, id: strings.TrimSuffix(filepath.Base(f.path), ".jsonl")}
	content, err := os.Open(f.path)
	if err != nil {
		return &log{err: err}
	}
	defer content.Close()
	p, placed := f.open(l, f.path), false
	l.damaged, l.err = eachRecord(content, func(record gjson.Result) bool {
		if !p.read(record) {
			l.unknown++
		}
		if placed || l.dir == "" {
			return true
		}
		placed = true
		return within.holds(l.dir)
	})
	if !within.holds(l.dir) {
		return &log{err: l.err}
	}
	return l
}

// eachRecord passes read each JSON object of a JSON Lines text until it returns false, and counts the other lines.
func eachRecord(r io.Reader, read func(gjson.Result) bool) (damaged int, err error) {
	lines := bufio.NewReaderSize(r, 128<<10)
	for err == nil {
		var line string
		var tooLong bool
		line, tooLong, err = nextLine(lines)
		switch line = strings.TrimSpace(strings.TrimPrefix(line, "\ufeff")); {
		case line == "" && !tooLong:
		case tooLong || line[0] != '{' || !gjson.Valid(line):
			damaged++
		case !read(gjson.Parse(line)):
			return damaged, nil
		}
	}
	if errors.Is(err, io.EOF) {
		return damaged, nil
	}
	return damaged, err
}

// nextLine reads a line. Unlike a bufio.Scanner, it can go on after one that is too long.
func nextLine(r *bufio.Reader) (line string, tooLong bool, err error) {
	piece, err := r.ReadSlice('\n')
	if !errors.Is(err, bufio.ErrBufferFull) {
		return string(piece), false, err
	}
	whole := bytes.NewBuffer(bytes.Clone(piece))
	for errors.Is(err, bufio.ErrBufferFull) {
		piece, err = r.ReadSlice('\n')
		if tooLong = tooLong || whole.Len()+len(piece) > maxRecord; !tooLong {
			whole.Write(piece)
		}
	}
	if tooLong {
		return "", true, err
	}
	return whole.String(), false, err
}
