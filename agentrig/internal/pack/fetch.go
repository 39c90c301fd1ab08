package pack

import (
	"cmp"
	"context"
	"io"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/file/fspath"
	"github.com/rigkit-dev/rigkit/shared/git"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

// ParseOrigin reads URL[#REF] and a subfolder.
func ParseOrigin(address, subfolder string) (Origin, error) {
	origin := Origin{Path: strings.Trim(path.Clean(filepath.ToSlash(subfolder)), "/")}
	if origin.URL, origin.Ref, _ = strings.Cut(address, "#"); origin.Path == "." {
		origin.Path = ""
	}
	return origin, origin.validate()
}

func (o Origin) validate() error {
	switch {
	case o.URL == "" || o.URL[0] == '-':
		return exitcode.Usage("%q is not the address of a git repository", o.URL)
	case hasCredential(o.URL):
		return exitcode.Usage("the address holds a credential, and the lock that records it is committed").
			WithHint("use an SSH address, or let a credential helper of git supply it")
	case strings.HasPrefix(o.Ref, "-") || strings.HasPrefix(o.Ref, "+") || strings.ContainsAny(o.Ref, ":*^~ \n"):
		return exitcode.Usage("%q is not a branch, a tag or a commit", o.Ref)
	case o.Path != "" && !isPortable(o.Path):
		return exitcode.Usage("--path %s leaves the pack's repository", o.Path).
			WithHint("name a folder from the top of that repository")
	}
	return nil
}

// hasCredential reports whether an address has a password, or what may be a token in the place of a user's name.
// It does without net/url, which rejects characters that git takes in a password.
func hasCredential(address string) bool {
	const shortestToken = 32
	_, rest, _ := strings.Cut(address, "://")
	authority, _, _ := strings.Cut(rest, "/")
	user := authority[:max(0, strings.LastIndex(authority, "@"))]
	return strings.Contains(user, ":") || len(user) >= shortestToken
}

// String returns the origin as people read it.
func (o Origin) String() string {
	text := strings.TrimSuffix(o.URL+"#"+o.Ref, "#")
	if o.Path != "" {
		text += " (" + o.Path + ")"
	}
	return text
}

// defaultName returns the name of the pack's subfolder, or else of its repository.
func (o Origin) defaultName() string {
	address := strings.TrimRight(strings.TrimSuffix(strings.TrimRight(filepath.ToSlash(o.URL), "/"), ".git"), "/")
	return strings.TrimLeft(path.Base(cmp.Or(o.Path, strings.ReplaceAll(address, ":", "/"))), ".")
}

// snapshot is one commit of a pack in a scratch repository. It is never checked out, so no hook or filter runs.
type snapshot struct {
	*workspace.Scratch
	commit string
	// entries holds what the commit has below the pack's subfolder, by its path from there.
	entries map[string]entry
}

// entry is a file, a link or a submodule in a commit.
type entry struct {
	mode, object string
	size         int64
}

// The modes of git's entries, besides that of a plain file.
const (
	executableMode = "100755"
	linkMode       = "120000"
	submoduleMode  = "160000"
)

// fetch gets the commit that an origin names now. A relative address starts at root. The caller closes the result.
func fetch(ctx context.Context, root string, origin Origin) (*snapshot, error) {
	if err := origin.validate(); err != nil {
		return nil, err
	}
	scratch, err := workspace.NewScratch(os.TempDir(), "agentrig")
	if err != nil {
		return nil, err
	}
	s := &snapshot{Scratch: scratch}
	if local := filepath.Join(root, origin.URL); !filepath.IsAbs(origin.URL) && fspath.Exists(local) {
		origin.URL = local
	}
	if err = s.download(ctx, origin); err == nil {
		err = s.list(ctx, origin)
	}
	if err != nil {
		_ = scratch.Close() // the next run sweeps up what is left
		return nil, cmp.Or(ctx.Err(), err)
	}
	return s, nil
}

func (s *snapshot) download(ctx context.Context, origin Origin) error {
	if err := git.Run(git.New(ctx, s.Dir, "init", "--quiet", "--bare", "--template=")); err != nil {
		return err
	}
	get := func(args ...string) error {
		return git.Run(git.New(ctx, s.Dir, append([]string{
			"-c", "core.hooksPath=" + os.DevNull, "-c", "protocol.ext.allow=never",
			"fetch", "--quiet", "--no-tags", "--no-auto-gc", "--no-recurse-submodules",
		}, args...)...))
	}
	revision := "FETCH_HEAD"
	err := get("--depth=1", "--", origin.URL, cmp.Or(origin.Ref, "HEAD"))
	if isCommit, _ := regexp.MatchString(`^[0-9a-fA-F]{7,64}$`, origin.Ref); err != nil && isCommit {
		// No server looks up an abbreviation, and some hand out only the tips of branches.
		revision = origin.Ref
		err = get("--update-shallow", "--", origin.URL, "refs/heads/*:refs/heads/*", "refs/tags/*:refs/tags/*")
	}
	if err != nil && !strings.Contains(err.Error(), "couldn't find remote ref") {
		reason, _, _ := strings.Cut(err.Error(), "\n")
		return exitcode.New("unreachable", "cannot fetch %s: %s", origin.URL, reason).
			WithHint(`nothing was changed; check the address and your access with "git ls-remote"`)
	}
	if err == nil {
		s.commit, err = git.Text(git.New(ctx, s.Dir, "rev-parse", "--verify", revision+"^{commit}"))
	}
	if err != nil {
		return exitcode.New("unknown_ref", "%s has no branch, tag or commit %q", origin.URL, cmp.Or(origin.Ref, "HEAD")).
			WithHint(`nothing was changed; "git ls-remote" lists the branches and tags`)
	}
	return nil
}

func (s *snapshot) list(ctx context.Context, origin Origin) error {
	// A small repository can hold a huge tree, by naming one folder over and over.
	listing := boundedText{limit: maxListing}
	cmd := git.New(ctx, s.Dir, "ls-tree", "-r", "-l", "-z", s.commit+":"+origin.Path)
	cmd.Stdout = &listing
	if err := cmd.Run(); listing.text.Len() > maxListing {
		return tooLarge()
	} else if err != nil {
		return exitcode.New("not_a_pack", "%s has no folder %s", origin.URL, origin.Path).
			WithHint("give --path a folder of that repository")
	}
	s.entries = map[string]entry{}
	for record := range strings.FieldsFuncSeq(listing.text.String(), func(r rune) bool { return r == 0 }) {
		head, name, _ := strings.Cut(record, "\t")
		fields := strings.Fields(head)                 // mode, type, object and size
		size, _ := strconv.ParseInt(fields[3], 10, 64) // a submodule has none
		s.entries[name] = entry{fields[0], fields[2], size}
	}
	return nil
}

// boundedText is a writer that fails once it holds more than its limit.
type boundedText struct {
	text  strings.Builder
	limit int
}

func (b *boundedText) Write(data []byte) (int, error) {
	if b.text.Len() > b.limit {
		return 0, io.ErrShortWrite
	}
	return b.text.Write(data)
}

// read returns the content of entries, in order.
func (s *snapshot) read(ctx context.Context, entries []entry) ([][]byte, error) {
	objects, contents := make([]string, len(entries)), make([][]byte, len(entries))
	for i, e := range entries {
		objects[i] = e.object
	}
	return contents, git.ReadObjects(ctx, s.Dir, objects, func(i int, data []byte) error {
		contents[i] = data
		return nil
	})
}
