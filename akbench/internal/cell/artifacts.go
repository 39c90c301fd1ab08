package cell

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/shared/file/safefile"
	"github.com/rigkit-dev/rigkit/shared/file/textfile"
	"github.com/rigkit-dev/rigkit/shared/manifest"
	"github.com/rigkit-dev/rigkit/shared/redact"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

// maxLogSize limits each raw log of the agent's among the artifacts.
const maxLogSize = 16 * textfile.MiB

// rawLog keeps the start of what an agent prints.
type rawLog struct {
	kept    bytes.Buffer
	dropped int64
}

func (l *rawLog) Write(p []byte) (int, error) {
	room := min(len(p), maxLogSize-l.kept.Len())
	l.kept.Write(p[:room])
	l.dropped += int64(len(p) - room)
	return len(p), nil
}

func (l *rawLog) bytes() []byte {
	data := l.kept.Bytes()
	if l.dropped == 0 {
		return data
	}
	// Screening would miss a secret that is cut in two.
	data = data[:bytes.LastIndexAny(data, "\n ")+1]
	return fmt.Appendf(data, "\n[cut at %s]\n", textfile.Size(maxLogSize))
}

// artifacts holds a run's files by their paths until they are screened, so that
// no secret ever reaches the disk.
type artifacts map[string][]byte

// screenedPatch returns a diff as a patch without credentials, and whether it had any.
func screenedPatch(diff workspace.Diff, screen *redact.Screen) (patch []byte, changed bool) {
	screen, diff = screen.ValuesOnly(), slices.Clone(diff)
	found := redact.Counts{}
	for i, change := range diff {
		// A patch holds these compressed, where no later screening could see into them.
		if change.New != nil && change.Binary() {
			diff[i].New = &workspace.File{Mode: change.New.Mode, Data: screen.Bytes(change.New.Data, found)}
		}
	}
	patch = screen.Bytes(diff.Patch(), found)
	return patch, len(found) > 0
}

// save writes the run's folder, the record last. It returns the record as it
// is on disk.
func (files artifacts) save(dir string, run *record.Run, screen *redact.Screen) (*record.Run, error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		data := files[name]
		switch top, _, _ := strings.Cut(name, "/"); {
		case top == record.DiffFile || top == record.SourceDiffFile: // screenedPatch made them
		case top == record.MemoryDir:
			// This is used again, and text that merely looks like a secret must survive.
			data = screen.ValuesOnly().Bytes(data, nil)
		case len(data) == 0:
			continue
		default:
			data = screen.Bytes(data, nil)
		}
		if err := writeFile(filepath.Join(dir, filepath.FromSlash(name)), data, strings.Contains(name, "/")); err != nil {
			return nil, err
		}
		run.Artifacts = append(run.Artifacts,
			record.Artifact{Kind: kindOf(name), Path: name, Checksum: manifest.Bytes(data), Size: int64(len(data))})
	}
	run, data, err := screenRecord(run, screen)
	if err != nil {
		return nil, err
	}
	// A folder counts as finished once it has a record, so that appears whole.
	return run, safefile.Swap{}.Write(filepath.Join(dir, record.File), data)
}

func writeFile(path string, data []byte, inSubfolder bool) error {
	if inSubfolder {
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			return err
		}
	}
	return os.WriteFile(path, data, 0o666)
}

// screenRecord screens the record, gives it the digest of its screened manifest, and encodes it.
func screenRecord(run *record.Run, screen *redact.Screen) (_ *record.Run, data []byte, err error) {
	encode := func() error {
		var digestErr, encodeErr error
		run.ManifestDigest, digestErr = run.Manifest.Digest()
		data, encodeErr = run.Encode()
		return errors.Join(digestErr, encodeErr)
	}
	if err := encode(); err != nil {
		return nil, nil, err
	}
	if screened := screen.Bytes(data, nil); !bytes.Equal(screened, data) {
		files := run.Artifacts // their paths must go on naming the files
		if run, err = record.Parse(screened); err != nil {
			return nil, nil, err
		}
		run.Artifacts = files
		err = encode()
	}
	return run, data, err
}

// kindOf names an artifact after its folder, or after its file.
func kindOf(name string) string {
	top, _, _ := strings.Cut(name, "/")
	return strings.TrimSuffix(top, path.Ext(top))
}
