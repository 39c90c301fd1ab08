package container

import (
	"archive/tar"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"

	"github.com/rigkit-dev/rigkit/shared/sandbox/container/internal/guest"
)

// ErrTooLarge is a folder that holds more than its reader would take.
var ErrTooLarge = errors.New("the files are too large")

// A Copy puts files of this machine into a container, over those that are there.
type Copy struct {
	// From is a folder of this machine, and To one in the container, which is made if it is missing.
	From, To string
	// Names are the files and folders in From to copy. Nil is all of them.
	Names []string
	// Remove lists what to delete from To first.
	Remove []string
	// User gets what is made. It is by default the image's.
	User string
	// Mode holds permissions that every file gets besides its own.
	Mode fs.FileMode
}

// CopyIn carries out a copy. One without From only deletes, and makes To.
func (c *Container) CopyIn(ctx context.Context, files Copy) error {
	archive := guest.Archive{Dir: files.From, Names: files.Names}
	if files.Names == nil && files.From != "" {
		archive.Names = []string{"."}
	}
	return c.extract(ctx, guest.Extract{Dir: files.To, User: c.user(files.User), Remove: files.Remove},
		func(w io.Writer) error { return archive.Write(w, files.Mode) })
}

func (c *Container) extract(ctx context.Context, to guest.Extract, write func(io.Writer) error) error {
	if _, err := c.ask(ctx, guest.Request{Extract: &to}, write, nil); err != nil {
		return fmt.Errorf("copying to %s in the container: %w", to.Dir, err)
	}
	return nil
}

// Link makes a symbolic link in the container.
func (c *Container) Link(ctx context.Context, name, target string) error {
	_, err := c.ask(ctx, guest.Request{Links: []guest.Link{{Path: pathInside(name), Target: target}}}, nil, nil)
	return err
}

// Share makes folders in the container that every user may write to.
func (c *Container) Share(ctx context.Context, dirs ...string) error {
	_, err := c.ask(ctx, guest.Request{Share: dirs}, nil, nil)
	return err
}

// Home returns the HOME that a user's commands have.
func (c *Container) Home(ctx context.Context, user string) (string, error) {
	for _, pair := range c.environ(nil, nil) {
		if home, ok := strings.CutPrefix(pair, "HOME="); ok && home != "" {
			return home, nil
		}
	}
	reply, err := c.ask(ctx, guest.Request{Account: new(c.user(user))}, nil, nil)
	if err != nil {
		return "", err
	}
	return reply.Paths[0], nil
}

// A File is a regular file or a symbolic link from a container.
type File struct {
	Mode fs.FileMode
	// Data is a link's target.
	Data []byte
}

// ReadFiles returns what lies at or below the names in dir, by slash-separated path from there. With more
// than limit bytes, it returns some of them and ErrTooLarge.
func (c *Container) ReadFiles(ctx context.Context, dir string, names []string, limit int64) (map[string]File, error) {
	files := map[string]File{}
	return files, c.walk(ctx, "", guest.Archive{Dir: dir, Names: names}, func(header *tar.Header, content io.Reader) error {
		const overhead = 512 // so that empty files count too
		if limit -= header.Size + overhead; limit < 0 {
			return ErrTooLarge
		}
		data, err := io.ReadAll(content)
		if header.Typeflag != tar.TypeDir && fs.ValidPath(header.Name) {
			files[header.Name] = File{header.FileInfo().Mode(), append(data, header.Linkname...)}
		}
		return err
	})
}

// Transfer copies a file or folder of one of this container's services, or of its own if service
// is empty, to the same path in another container. One that is missing is left out.
func (c *Container) Transfer(ctx context.Context, service, name string, exclude []string, to *Container) error {
	dir, base := path.Split(path.Clean(name))
	return to.extract(ctx, guest.Extract{Dir: dir, User: to.user("")}, func(w io.Writer) error {
		archive := tar.NewWriter(w)
		err := c.walk(ctx, service, guest.Archive{Dir: dir, Names: []string{base}},
			func(header *tar.Header, content io.Reader) error {
				// A link could lead the files after it, or the reader, anywhere in the other container.
				below := path.Clean(header.Name) == base || strings.HasPrefix(path.Clean(header.Name), base+"/")
				if !below || header.Typeflag == tar.TypeSymlink || guest.Excluded(exclude, header.Name) {
					return nil
				}
				if err := archive.WriteHeader(header); err != nil {
					return err
				}
				_, err := io.Copy(archive, content)
				return err
			})
		return errors.Join(err, archive.Close())
	})
}

// walk calls visit with each entry of an archive.
func (c *Container) walk(
	ctx context.Context, service string, what guest.Archive, visit func(*tar.Header, io.Reader) error,
) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	r, w := io.Pipe()
	defer r.Close() //nolint:errcheck // Closing a pipe cannot fail.
	go func() {
		if service != "" && service != MainService {
			// The engines have no status of its own for a missing file.
			_ = c.client.run(ctx, w, "cp", c.serviceName(service)+":"+path.Join(what.Dir, what.Names[0]), "-")
			w.CloseWithError(ctx.Err())
			return
		}
		_, err := c.ask(ctx, guest.Request{Archive: &what}, nil, func(reply guest.Reply) error {
			_, err := w.Write(reply.Stdout)
			return err
		})
		w.CloseWithError(err)
	}()
	for archive := tar.NewReader(r); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err == nil {
			err = visit(header, archive)
		}
		if err != nil {
			return err
		}
	}
}
