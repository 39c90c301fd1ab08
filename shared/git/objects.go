package git

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strconv"
	"strings"
)

// ReadObjects calls each with the content of every named object, in order. One that is missing is an error.
func ReadObjects(ctx context.Context, repo string, names []string, each func(i int, data []byte) error) error {
	return catFile(ctx, repo, names, func(i int, o object) error {
		if o.kind == "" {
			return fmt.Errorf("reading object %s of %s: %w", names[i], repo, fs.ErrNotExist)
		}
		return each(i, o.data)
	})
}

// Committed returns files, named from dir, as they are in the last commit. One that is not there is nil.
func Committed(ctx context.Context, dir string, paths ...string) map[string][]byte {
	return At(ctx, dir, "HEAD", paths...)
}

// LastChanges returns the last n commits that changed a file, named from dir, the newest first.
func LastChanges(ctx context.Context, dir, path string, n int) []string {
	commits, _ := Text(New(ctx, dir, "--literal-pathspecs", "rev-list", "-n", strconv.Itoa(n), "HEAD", "--", path))
	return strings.Fields(commits) // outside a repository there are none
}

// At is [Committed] for any commit.
func At(ctx context.Context, dir, commit string, paths ...string) map[string][]byte {
	files := map[string][]byte{}
	var names []string
	prefix := commit + ":./"
	for _, path := range paths {
		if _, seen := files[path]; !seen && !strings.ContainsAny(path, "\r\n") {
			names = append(names, prefix+path)
		}
		files[path] = nil
	}
	// Outside a repository this fails, and nothing is committed.
	_ = catFile(ctx, dir, names, func(i int, o object) error {
		if o.kind == "blob" {
			files[names[i][len(prefix):]] = o.data
		}
		return nil
	})
	return files
}

// object is one answer of git cat-file. The zero object stands for one that is missing.
type object struct {
	kind string
	data []byte
}

func catFile(ctx context.Context, repo string, names []string, each func(i int, o object) error) error {
	if len(names) == 0 {
		return nil
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var complaint bytes.Buffer
	cat := New(ctx, repo, "cat-file", "--batch=%(objecttype) %(objectsize)", "--buffer")
	cat.Stdin, cat.Stderr = strings.NewReader(strings.Join(names, "\n")+"\n"), &complaint
	out, err := cat.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cat.Start(); err != nil {
		return err
	}

	r := bufio.NewReader(out)
	for i := 0; i < len(names) && err == nil; i++ {
		var o object
		if o, err = readObject(r); err != nil {
			err = fmt.Errorf("reading object %s of %s: %w", names[i], repo, err)
		} else {
			err = each(i, o)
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

func readObject(r *bufio.Reader) (object, error) {
	header, err := r.ReadString('\n')
	if err != nil {
		return object{}, err
	}
	kind, rest, _ := strings.Cut(strings.TrimSpace(header), " ")
	if size, err := strconv.Atoi(rest); err == nil {
		data := make([]byte, size+1) // A newline follows.
		_, err = io.ReadFull(r, data)
		return object{kind, slices.Clip(data[:size])}, err
	}
	return object{}, nil // git repeats the name of what it lacks, and adds a word
}
