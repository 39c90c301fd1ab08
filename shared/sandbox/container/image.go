package container

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/distribution/reference"
	"github.com/gofrs/flock"

	"github.com/rigkit-dev/rigkit/shared/manifest"
)

// DefaultBuildTimeout limits a build or a pull.
const DefaultBuildTimeout = 30 * time.Minute

// A Source is where an image comes from: a name, or a Dockerfile.
type Source struct {
	Name string
	// Dockerfile and Context are absolute. The context is by default the Dockerfile's folder.
	Dockerfile, Context string
	Args                map[string]string
	Target              string
	Timeout             time.Duration
}

// An Image is one that the engine has.
type Image struct {
	// Digest is the image's id, by which it is run. It changes with any change to the image.
	Digest string
	// RepoDigest is name@digest, by which a pulled image can be pulled again.
	RepoDigest string
	Arch       string
	Config     ImageConfig
}

// ImageConfig is what an image's Dockerfile has set.
type ImageConfig struct {
	User, WorkingDir     string
	Env, Entrypoint, Cmd []string
	Healthcheck          *Healthcheck
}

// CheckName rejects what is not the name of an image.
func CheckName(name string) error {
	if _, err := reference.ParseAnyReference(name); err != nil {
		return ErrUnsupported.New("%q is not the name of an image", name).WithHint("write it like debian:12")
	}
	return nil
}

// Image returns the source's image. It pulls one that the engine lacks, and builds a Dockerfile
// unless the engine has an image from the very same files.
func (e *Engine) Image(ctx context.Context, source Source) (Image, error) {
	c, err := e.connect()
	if err != nil {
		return Image{}, err
	}
	name, obtain, err := source.recipe()
	if err != nil {
		return Image{}, err
	}
	image, err := c.inspect(ctx, name)
	if !errors.Is(err, ErrEngine) {
		return image, err
	}

	lock := flock.New(filepath.Join(e.dir, manifest.Name(name)[:24]+".build"))
	if _, err := lock.TryLockContext(ctx, 200*time.Millisecond); err != nil {
		return Image{}, err
	}
	defer lock.Close() //nolint:errcheck // It was only locked.
	if image, err := c.inspect(ctx, name); err == nil {
		return image, nil // Another process has just made it.
	}
	slog.Debug("getting an image", "image", cmp.Or(source.Dockerfile, name))
	limited, cancel := context.WithTimeout(ctx, cmp.Or(source.Timeout, DefaultBuildTimeout))
	defer cancel()
	if err := c.run(limited, nil, obtain...); errors.Is(err, ErrEngine) {
		hint := "correct the name, or log in to its registry"
		if source.Dockerfile != "" {
			hint = "correct the Dockerfile, or give the engine what it downloads"
		}
		return Image{}, ErrImage.New("%s: %v", cmp.Or(source.Dockerfile, name), err).WithHint("%s", hint).AsTemporary()
	} else if err != nil {
		return Image{}, err
	}
	return c.inspect(ctx, name)
}

// recipe returns the name that the image has here, and the engine's arguments that obtain it.
func (s Source) recipe() (name string, args []string, err error) {
	if s.Dockerfile == "" {
		if err := CheckName(s.Name); err != nil {
			return "", nil, err
		}
		// In full, the name means the same to every engine, and Podman cannot take it for a path.
		full, err := reference.ParseAnyReference(s.Name)
		return s.Name, []string{"pull", full.String()}, err
	}
	folder := cmp.Or(s.Context, filepath.Dir(s.Dockerfile))
	files, treeErr := manifest.Tree(os.DirFS(folder), func(_ string, entry fs.DirEntry) bool { return entry.Name() == ".git" })
	dockerfile, _, fileErr := manifest.File(s.Dockerfile)
	digest, err := manifest.Document([]any{files, dockerfile, s.Args, s.Target})
	if err := cmp.Or(fileErr, treeErr, err); err != nil {
		return "", nil, err
	}
	name = "localhost/rigkit-build:" + manifest.Hex(digest)[:32]
	args = []string{"build", "--force-rm", "--tag", name, "--file", s.Dockerfile}
	for _, key := range slices.Sorted(maps.Keys(s.Args)) {
		args = append(args, "--build-arg="+key+"="+s.Args[key])
	}
	if s.Target != "" {
		args = append(args, "--target="+s.Target)
	}
	return name, append(args, folder), nil
}

func (c client) inspect(ctx context.Context, name string) (Image, error) {
	text, err := c.text(ctx, "image", "inspect", name)
	if err != nil {
		return Image{}, err
	}
	var found []struct {
		ID, Os, Architecture string
		RepoDigests          []string
		Config               ImageConfig
		Healthcheck          *Healthcheck // where Podman has it
	}
	if err := json.Unmarshal([]byte(text), &found); err != nil || len(found) == 0 {
		return Image{}, c.failed("image inspect", "its answer cannot be read")
	}
	f := found[0]
	if f.Os != "linux" {
		return Image{}, ErrUnsupported.New("the image %s is for %s", name, f.Os).WithHint("use a Linux image")
	}
	image := Image{Digest: "sha256:" + manifest.Hex(f.ID), Arch: f.Architecture, Config: f.Config}
	image.Config.Healthcheck = cmp.Or(f.Config.Healthcheck, f.Healthcheck)
	if len(f.RepoDigests) > 0 && !strings.HasPrefix(f.RepoDigests[0], "localhost/") {
		image.RepoDigest = f.RepoDigests[0]
	}
	return image, nil
}
