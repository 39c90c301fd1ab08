package transcript

import (
	"bytes"
	"io"
	"io/fs"
	"strings"
)

const (
	maxLine    = 16 << 20 // a longer event is skipped
	maxLogSize = 256 << 20
)

// A lineWriter hands each line written to it to read.
type lineWriter struct {
	read     func(line []byte)
	pending  []byte
	overlong bool
}

func (w *lineWriter) Write(p []byte) (int, error) {
	for piece := range bytes.Lines(p) {
		if w.overlong = w.overlong || len(w.pending)+len(piece) > maxLine; !w.overlong {
			w.pending = append(w.pending, piece...)
		}
		if piece[len(piece)-1] == '\n' {
			w.flush()
		}
	}
	return len(p), nil
}

func (w *lineWriter) flush() {
	if len(w.pending) > 0 && !w.overlong {
		w.read(w.pending)
	}
	w.pending, w.overlong = w.pending[:0], false
}

// readLogs hands read each line of the plain files below dir whose names end in suffix.
// What cannot be read stays unknown.
func readLogs(home fs.FS, dir, suffix string, read func(line []byte)) {
	if home == nil {
		return
	}
	_ = fs.WalkDir(home, dir, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() || !strings.HasSuffix(name, suffix) {
			return err
		}
		file, err := home.Open(name)
		if err != nil {
			return err
		}
		defer file.Close()
		lines := &lineWriter{read: read}
		_, err = io.Copy(lines, io.LimitReader(file, maxLogSize))
		lines.flush()
		return err
	})
}
