package git

import (
	"context"
	"strings"

	"golang.org/x/sync/errgroup"
)

// Tracked is a file of a commit.
type Tracked struct {
	Mode, Object string
	// Modified is set if the working tree has another version.
	Modified bool
}

// Snapshot is a commit with its files below some folder.
type Snapshot struct {
	Commit string
	Files  map[string]Tracked
}

// Head returns the last commit, with the files below dir named from there. It is empty if there is none.
func Head(ctx context.Context, dir string) Snapshot {
	commit, err := Text(New(ctx, dir, "rev-parse", "--verify", "HEAD"))
	if err != nil {
		return Snapshot{}
	}
	var listed []string
	var listing errgroup.Group
	listing.Go(func() (err error) {
		listed, err = Records(New(ctx, dir, "ls-tree", "-r", "-z", commit))
		return err
	})
	modified, err := Records(New(ctx, dir, "diff", "--name-only", "--no-renames", "--relative", "-z", commit, "--"))
	if listing.Wait() != nil || err != nil {
		return Snapshot{}
	}
	head := Snapshot{commit, make(map[string]Tracked, len(listed))}
	for _, line := range listed {
		about, name, _ := strings.Cut(line, "\t")
		if fields := strings.Fields(about); len(fields) == 3 {
			head.Files[name] = Tracked{Mode: fields[0], Object: fields[2]}
		}
	}
	for _, name := range modified {
		file := head.Files[name]
		file.Modified = true
		head.Files[name] = file
	}
	return head
}

// CheckedOut returns a file as git would write it at name below dir, with the line endings of that checkout.
func CheckedOut(ctx context.Context, dir, name string, file Tracked) ([]byte, error) {
	if file.Mode == LinkMode {
		return Output(New(ctx, dir, "cat-file", "blob", "--end-of-options", file.Object))
	}
	return Output(New(ctx, dir, "cat-file", "--filters", "--path="+name, "--end-of-options", file.Object))
}
