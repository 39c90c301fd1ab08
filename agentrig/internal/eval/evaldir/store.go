package evaldir

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"
	"unicode"

	"github.com/rigkit-dev/rigkit/shared/file/safefile"
	"github.com/rigkit-dev/rigkit/shared/file/textfile"
	"github.com/rigkit-dev/rigkit/shared/output"
)

// Name joins parts with dots into a file name, whatever characters they hold.
func Name(parts ...string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("._-", r) {
			return r
		}
		return '_'
	}, strings.Join(parts, "."))
}

// Store saves v as a new file, dir/NAME.MILLISECONDS.json, and returns that path.
func Store(root, dir, name string, at time.Time, v any) (string, error) {
	data, err := Encode(v)
	if err != nil {
		return "", err
	}
	for ms := at.UnixMilli(); ; ms++ {
		file := path.Join(dir, fmt.Sprintf("%s.%d.json", name, ms))
		if err := Create(root, file, data); !errors.Is(err, fs.ErrExist) {
			return file, err
		}
	}
}

// Encode returns v as an indented JSON document.
func Encode(v any) ([]byte, error) {
	var b bytes.Buffer
	err := output.WriteJSON(&b, v)
	return b.Bytes(), err
}

// Create writes a new file, unless a link would lead it out of the repository.
func Create(root, file string, data []byte) error {
	repo, err := os.OpenRoot(root)
	if err != nil {
		return err
	}
	defer repo.Close()
	if err := repo.MkdirAll(path.Dir(file), 0o777); err != nil {
		return err
	}
	return safefile.Create(filepath.Join(root, file), data, 0o666)
}

// ReadAll decodes each JSON file directly inside dir, which need not exist.
// It returns the values that accept approves, and why the others were skipped.
func ReadAll[T any](root, dir string, accept func(*T) error) (values []T, skipped []string, err error) {
	entries, err := os.ReadDir(filepath.Join(root, dir))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil, nil
	}
	for _, entry := range entries {
		if !entry.Type().IsRegular() || filepath.Ext(entry.Name()) != ".json" {
			continue
		}
		var v T
		if err := readStored(filepath.Join(root, dir, entry.Name()), &v, accept); err != nil {
			skipped = append(skipped, fmt.Sprintf("%s/%s: %v", dir, entry.Name(), err))
			continue
		}
		values = append(values, v)
	}
	return values, skipped, err
}

func readStored[T any](path string, v *T, accept func(*T) error) error {
	text, err := textfile.Read(path, MaxSize)
	if err != nil {
		return err
	}
	if err := json.Unmarshal([]byte(text), v); err != nil {
		return err
	}
	return accept(v)
}
