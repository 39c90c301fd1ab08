package grade

import (
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"

	"github.com/rigkit-dev/rigkit/shared/file/safefile"
)

// WriteEvidence writes the result and its files to dir, and returns their paths.
func (r Result) WriteEvidence(dir string) (paths []string, err error) {
	files := map[string][]byte{}
	maps.Copy(files, r.Files)
	if files["evaluation.json"], err = json.MarshalIndent(r.Evaluation, "", "  "); err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		path := filepath.Join(dir, filepath.FromSlash(name))
		if err := safefile.Write(path, files[name], 0o644); err != nil {
			return nil, err
		}
		paths = append(paths, path)
	}
	return paths, nil
}
