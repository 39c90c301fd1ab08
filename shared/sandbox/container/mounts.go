package container

import (
	"encoding/csv"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/shared/file/fspath"
)

// A mount shows a file or folder of this machine in a container.
type mount struct {
	source, target string
	readOnly       bool
}

// mountsOf leaves out the paths that do not exist, which an engine would refuse.
func mountsOf(paths []string, readOnly bool) (mounts []mount) {
	for _, path := range paths {
		if fspath.Exists(path) {
			mounts = append(mounts, mount{absolute(path), pathInside(absolute(path)), readOnly})
		}
	}
	return mounts
}

// pathInside keeps a path as it is, unless it starts with a drive: C:\work becomes /mnt/c/work.
func pathInside(outside string) string { return onDrive(filepath.VolumeName(outside), outside) }

func onDrive(drive, outside string) string {
	if drive == "" {
		return outside
	}
	return strings.ReplaceAll("/mnt/"+strings.ToLower(strings.Trim(drive, `\:`))+outside[len(drive):], `\`, "/")
}

// translate rewrites the mounted paths in a command's words, where they are not the same inside.
func translate(mounts []mount, words []string) []string {
	words = slices.Clone(words)
	for _, m := range mounts {
		if !strings.Contains(m.source, `\`) || !strings.HasPrefix(m.target, "/mnt/") {
			continue
		}
		for i, word := range words {
			if before, after, found := strings.Cut(word, m.source); found {
				after = strings.NewReplacer(m.source, m.target, `\`, "/", ";", ":").Replace(after)
				words[i] = before + m.target + after
			}
		}
	}
	return words
}

// mountArgs returns the engine's options. Of two mounts at one place, the first counts.
func mountArgs(mounts []mount) (args []string) {
	for i, m := range mounts {
		if slices.ContainsFunc(mounts[:i], func(other mount) bool { return other.target == m.target }) {
			continue
		}
		fields := []string{"type=bind", "source=" + m.source, "target=" + m.target}
		if m.readOnly {
			fields = append(fields, "ro")
		}
		args = append(args, mountArg(fields...))
	}
	return args
}

// mountArg quotes as the engines read, so that a comma in a path starts no option.
func mountArg(fields ...string) string {
	var text strings.Builder
	_ = csv.NewWriter(&text).WriteAll([][]string{fields}) // A Builder never fails.
	return "--mount=" + strings.TrimSuffix(text.String(), "\n")
}
