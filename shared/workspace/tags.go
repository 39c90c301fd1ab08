package workspace

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/shared/git"
)

// maxVersionTags bounds the series of tags that are followed, of which a monorepo has one for each package.
const maxVersionTags = 8

// VersionTags returns the tags from which a build of commit would take its version: the nearest of each
// series, such as v1.2 and cli-v3.0, the nearest first. None is on a later commit, so they tell nothing of what
// follows.
func VersionTags(ctx context.Context, repo, commit string) ([]string, error) {
	var tags []string
	args := []string{"describe", "--tags", "--abbrev=0", "--always", "--match=*[0-9]*"}
	for range maxVersionTags {
		tag, err := git.Text(git.New(ctx, repo, append(args, commit)...))
		if err != nil || tag == commit || slices.Contains(tags, tag) {
			return tags, err
		}
		series := tag[:max(strings.IndexAny(tag, "0123456789"), 0)]
		tags, args = append(tags, tag), append(args, "--exclude="+series+"[0-9]*")
	}
	return tags, nil
}

// writeTags has git fast-import tag the commit. A plain "git describe" sees only annotated tags,
// and of several on one commit takes the newest, which is the first.
func writeTags(w io.Writer, tags []string) {
	for i, tag := range tags {
		// The writer keeps its error.
		_, _ = fmt.Fprintf(w, "tag %s\nfrom :1\ntagger rigkit <rigkit@invalid> %d +0000\ndata 0\n", tag, len(tags)-i)
	}
}
