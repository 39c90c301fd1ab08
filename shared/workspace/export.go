package workspace

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"io/fs"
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
	return readRevision(ctx, repo, revision, func(e entry) (bool, error) {
		if !filepath.IsLocal(e.Path) || slices.ContainsFunc(strings.Split(e.Path, "/"), isGitDir) {
			return false, fmt.Errorf("%s holds the unsafe path %q", revision, e.Path)
		}
		if e.Mode == submodule {
			// No link has been written yet, so none can be followed.
			return false, os.MkdirAll(e.in(dir), 0o755)
		}
		return true, nil
	}, func(path string, f *File) error { return replaceFile(dir, path, f) })
}

// readRevision asks wanted about every entry of a revision, and then calls each with the files that it chose.
func readRevision(
	ctx context.Context, repo, revision string, wanted func(entry) (bool, error), each func(path string, f *File) error,
) error {
	list, err := git.Records(git.New(ctx, repo, "ls-tree", "-r", "-z", "--full-tree", "--end-of-options", revision))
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
	return ReadBlobs(ctx, repo, ids, func(i int, data []byte) error {
		return each(files[i].Path, &File{files[i].Mode, data})
	})
}

// ReadBlobs calls each with the content of every blob in ids, in order.
func ReadBlobs(ctx context.Context, repo string, ids []string, each func(i int, data []byte) error) error {
	if len(ids) == 0 {
		return nil
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var complaint bytes.Buffer
	cat := git.New(ctx, repo, "cat-file", "--batch=%(objectsize)", "--buffer")
	cat.Stdin, cat.Stderr = strings.NewReader(strings.Join(ids, "\n")+"\n"), &complaint
	out, err := cat.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cat.Start(); err != nil {
		return err
	}

	r := bufio.NewReader(out)
	for i := 0; i < len(ids) && err == nil; i++ {
		var data []byte
		if data, err = readBlob(r); err != nil {
			err = fmt.Errorf("reading object %s of %s: %w", ids[i], repo, err)
		} else {
			err = each(i, data)
		}
	}
	if err == nil {
		return cat.Wait()
	}
	cancel()
	_ = cat.Wait() // It was killed just now.
	if complaint.Len() > 0 {
		return fmt.Errorf("%w (%s)", err, bytes.TrimSpace(complaint.Bytes()))
	}
	return err
}

func readBlob(r *bufio.Reader) ([]byte, error) {
	header, err := r.ReadString('\n')
	if err != nil {
		return nil, err
	}
	size, err := strconv.Atoi(strings.TrimSpace(header))
	if err != nil {
		return nil, fs.ErrNotExist
	}
	data := make([]byte, size+1) // A newline follows.
	_, err = io.ReadFull(r, data)
	return data[:size], err
}
