package workspace

import (
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// ErrInvalidPath marks a file that git refuses to hold, such as a .gitmodules that is a link.
var ErrInvalidPath = errors.New("git refuses a file")

// MakeRepository turns a [Base.Copy], or a [Base.Layer] without git, that has since been changed into a repository of
// one commit, with the base's tags. That commit holds the files as they are now, so git cannot tell what they were.
// Like the copying, it cannot be interrupted.
func (b *Base) MakeRepository(dir string) error {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return err
	}
	if _, isLayer := layerAt(dir); isLayer {
		err = b.commitLayer(context.Background(), dir)
	} else {
		err = b.commitCopy(context.Background(), dir)
	}
	if err != nil && strings.Contains(strings.ToLower(err.Error()), "invalid path") {
		return fmt.Errorf("%w: %w", ErrInvalidPath, err)
	}
	return err
}

func (b *Base) commitCopy(ctx context.Context, dir string) error {
	list := listing{Tags: b.listing.Tags, Installed: b.listing.Installed}
	var added []entry
	err := walk(dir, "", func(e entry) (bool, error) {
		old, known := b.byPath[e.Path]
		if old.Installed {
			return false, nil
		}
		if list.Tracked = append(list.Tracked, e); !known && !e.isDir() {
			added = append(added, e)
		}
		return true, nil
	})
	if err != nil {
		return err
	}

	repo := filepath.Join(dir, ".git")
	isIgnoreFile := func(e entry) bool { return path.Base(e.Path) == ".gitignore" }
	if len(added) > 0 && slices.ContainsFunc(list.Tracked, isIgnoreFile) {
		if err := initRepository(repo, nil); err != nil {
			return err
		}
		// Rules too costly to match leave the files in the commit, which is no reason to give up.
		ignored, _ := ignoredAmong(ctx, repo, dir, added)
		list.Tracked = slices.DeleteFunc(list.Tracked, func(e entry) bool { return ignored[e.Path] })
	}
	_, err = commit(ctx, repo, dir, list)
	return err
}
