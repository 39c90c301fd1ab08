package project

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/shared/output"
)

// Logger returns the logger that the settings describe. It writes to the
// console and, with to_file, to the log file.
func (l Logging) Logger(console *output.Console) *slog.Logger {
	level := map[string]slog.Level{
		"DEBUG": slog.LevelDebug, "INFO": slog.LevelInfo, "WARNING": slog.LevelWarn,
		"ERROR": slog.LevelError, "CRITICAL": slog.LevelError + 4,
	}[l.Level]
	options := &slog.HandlerOptions{Level: level}
	var shown, filed slog.Handler = consoleHandler{
		console: console, level: level,
	}, slog.NewTextHandler(logFile{l}, options)
	if l.Format == "json" {
		shown, filed = slog.NewJSONHandler(console.Err, options), slog.NewJSONHandler(logFile{l}, options)
	}
	if l.ToFile {
		return slog.New(slog.NewMultiHandler(shown, filed))
	}
	return slog.New(shown)
}

// consoleHandler prints each entry as a line for people, above any progress display.
type consoleHandler struct {
	console *output.Console
	level   slog.Level
	details []slog.Attr
}

func (h consoleHandler) Enabled(_ context.Context, level slog.Level) bool { return level >= h.level }

func (h consoleHandler) WithAttrs(attrs []slog.Attr) slog.Handler {
	h.details = slices.Concat(h.details, attrs)
	return h
}

func (h consoleHandler) WithGroup(string) slog.Handler { return h }

func (h consoleHandler) Handle(_ context.Context, entry slog.Record) error {
	entry = entry.Clone()
	entry.AddAttrs(h.details...)
	var details []string
	for attr := range entry.Attrs {
		details = append(details, attr.Key+": "+attr.Value.Resolve().String())
	}
	line := entry.Message
	if len(details) > 0 {
		line += " (" + strings.Join(details, ", ") + ")"
	}
	switch {
	case entry.Level >= slog.LevelError:
		h.console.Errorf("%s %s", output.Red("error:"), line)
	case entry.Level >= slog.LevelWarn:
		h.console.Warnf("%s", line)
	case entry.Level >= slog.LevelInfo:
		h.console.Errorf("%s", line)
	default:
		h.console.Errorf("%s", output.Dim(line))
	}
	return nil
}

// logFile appends to the log, and rotates it. It opens the file for each entry,
// so that several processes can share it.
type logFile struct{ Logging }

func (f logFile) Write(entry []byte) (int, error) {
	if err := os.MkdirAll(filepath.Dir(f.File), 0o777); err != nil {
		return 0, err
	}
	if info, err := os.Stat(f.File); err == nil && f.MaxBytes > 0 && info.Size()+int64(len(entry)) > f.MaxBytes {
		if err := f.rotate(); err != nil {
			return 0, err
		}
	}
	file, err := os.OpenFile(f.File, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return 0, err
	}
	n, err := file.Write(entry)
	return n, errors.Join(err, file.Close())
}

func (f logFile) rotate() error {
	if f.BackupCount == 0 {
		return os.Remove(f.File)
	}
	for n := f.BackupCount; n > 1; n-- {
		err := os.Rename(fmt.Sprintf("%s.%d", f.File, n-1), fmt.Sprintf("%s.%d", f.File, n))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return os.Rename(f.File, f.File+".1")
}
