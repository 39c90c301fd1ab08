package workspace

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/rigkit-dev/rigkit/shared/git"
)

const submodule Mode = 0o160000

// Export writes the files of a revision of the git repository repo into dir,
// byte for byte: unlike "git archive", it heeds no attributes. The revision may
// name a folder, as in "main:docs". A submodule becomes an empty folder.
func Export(ctx context.Context, repo, revision, dir string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	return readRevision(ctx, repo, revision, nil, func(e entry) (bool, error) {
		if !filepath.IsLocal(e.Path) || slices.ContainsFunc(strings.Split(e.Path, "/"), isGitDir) {
			return false, fmt.Errorf("%s holds the unsafe path %q", revision, e.Path)
		}
		if e.Mode == submodule {
			// No link has been written yet, so none can be followed.
			return false, os.MkdirAll(e.in(dir), 0o755)
		}
		return true, nil
	}, func(path string, f *File) error { return replaceFile(plainFolder(dir), path, f) })
}

// readRevision asks wanted about every entry of a revision, or only those at and below paths, and then calls each with
// the files that it chose.
func readRevision(
	ctx context.Context, repo, revision string, paths []string,
	wanted func(entry) (bool, error), each func(path string, f *File) error,
) error {
	args := []string{"--literal-pathspecs", "ls-tree", "-r", "-z", "--full-tree", "--end-of-options", revision}
	list, err := git.Records(git.New(ctx, repo, append(args, paths...)...))
	if err != nil {
		return err
	}
	var files []entry
	var ids []string
	for _, line := range list {
		header, path, _ := strings.Cut(line, "\t")
		fields := strings.Fields(header) // mode type id
		mode, _ := strconv.ParseUint(fields[0], 8, 32)
		e := entry{Path: path, Mode: Mode(mode)}
		if ok, err := wanted(e); err != nil {
			return err
		} else if ok && e.Mode != submodule {
			files, ids = append(files, e), append(ids, fields[2])
		}
	}
	return git.ReadObjects(ctx, repo, ids, func(i int, data []byte) error {
		return each(files[i].Path, &File{files[i].Mode, data})
	})
}
