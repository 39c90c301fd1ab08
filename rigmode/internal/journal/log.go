package journal

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"

	"github.com/rigkit-dev/rigkit/rigmode/internal/rawfile"
	"github.com/rigkit-dev/rigkit/shared/file/textfile"
	"github.com/rigkit-dev/rigkit/shared/finding"
	"github.com/rigkit-dev/rigkit/shared/output"
)

// Logs hold words from prompts, so they are for their owner alone.
const (
	fileMode   = 0o600
	folderMode = 0o700
)

// maxLine is the length past which a line is taken for damage.
const maxLine = textfile.MiB

// Log is a file with one JSON record a line. A line that is no record is skipped.
type Log[R Record] struct{ Path string }

// Append adds a record, whole, however many processes do so at once.
func (l Log[R]) Append(record R) error {
	file, err := create(l.Path, os.O_RDWR|os.O_APPEND)
	if err != nil {
		return err
	}
	return errors.Join(appendLine(file, record.line()), file.Close())
}

// Writable returns what would keep a record from being appended, without writing.
func (l Log[R]) Writable() error {
	path := l.Path
	for path != filepath.Dir(path) {
		if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
			break
		}
		path = filepath.Dir(path)
	}
	return mayWrite(path)
}

// create opens a private file, making it and its folder if need be.
func create(path string, flags int) (*os.File, error) {
	file, err := rawfile.Open(path, flags|os.O_CREATE, fileMode)
	if !errors.Is(err, fs.ErrNotExist) {
		return file, err
	}
	if err := os.MkdirAll(filepath.Dir(path), folderMode); err != nil {
		return nil, err
	}
	return rawfile.Open(path, flags|os.O_CREATE, fileMode)
}

func appendLine(file *os.File, line []byte) error {
	lock(file)
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if info.Mode().IsRegular() && info.Mode().Perm()&^fileMode != 0 {
		makePrivate(filepath.Dir(file.Name()))
	}
	// A full disk or an editor may have left the last line unfinished.
	var last [1]byte
	if _, err := file.ReadAt(last[:], info.Size()-1); err == nil && last[0] != '\n' {
		line = append([]byte("\n"), line...)
	}
	_, err = file.Write(line)
	return err
}

// makePrivate closes older, readable logs to other users.
func makePrivate(dir string) {
	// Only the owner can, and the record is worth writing either way.
	_ = os.Chmod(dir, folderMode)
	for _, name := range []string{attachLog, gateLog} {
		if info, err := os.Stat(filepath.Join(dir, name)); err == nil && info.Mode().IsRegular() {
			_ = os.Chmod(filepath.Join(dir, name), fileMode)
		}
	}
}

// Newest calls yield with the records that filter accepts, newest first, until
// it returns false. It reads no more of the file than it must, in constant memory.
func (l Log[R]) Newest(filter Filter, yield func(R) bool) error {
	return l.read(func(file *os.File) error {
		return scanBackward(file, newSieve(filter), func(line []byte) bool {
			record, err := decode[R](line)
			return err != nil || !filter.accepts(record.entry()) || yield(record)
		})
	})
}

// Damage sums up the lines of a log that are not records.
type Damage struct {
	path      string
	lines     int
	firstLine int
	cause     error // of the first
}

// Findings describes the damage, if there is any.
func (d Damage) Findings() []finding.Finding {
	if d.lines == 0 {
		return nil
	}
	return []finding.Finding{
		finding.Warning("bad_log_line", "not a record: %v (%s skipped in all)", d.cause, output.Count(d.lines, "line")).
			At(d.path, d.firstLine).WithHint("the other records still count; delete such lines to end this warning"),
	}
}

// Each calls visit with every record, oldest first.
func (l Log[R]) Each(visit func(R)) (damage Damage, err error) {
	err = l.read(func(file *os.File) error {
		number := 0
		for line, err := range lines(file) {
			if number++; err != nil {
				return err
			}
			if len(line) == 0 {
				continue
			}
			record, err := decode[R](line)
			if err == nil {
				visit(record)
			} else if damage.lines++; damage.lines == 1 {
				damage.path, damage.firstLine, damage.cause = l.Path, number, err
			}
		}
		return nil
	})
	return damage, err
}

// read treats a log that does not exist yet as empty.
func (l Log[R]) read(scan func(*os.File) error) error {
	file, err := rawfile.Open(l.Path, os.O_RDONLY, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || info.Mode()&fs.ModeDevice != 0 {
		return err // a link to /dev/null switches a log off
	}
	return scan(file)
}

// lines yields each line, trimmed. One that is too long is cut to a stub that does not parse.
func lines(r io.Reader) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		reader := bufio.NewReaderSize(r, maxLine)
		for {
			line, err := reader.ReadSlice('\n')
			for errors.Is(err, bufio.ErrBufferFull) {
				line = []byte("{")
				_, err = reader.ReadSlice('\n')
			}
			if errors.Is(err, io.EOF) {
				yield(trim(line), nil)
				return
			}
			if !yield(trim(line), err) {
				return
			}
		}
	}
}

func trim(line []byte) []byte { return bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\uFEFF"))) }
