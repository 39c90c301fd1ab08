package draft

import (
	"context"

	"github.com/kballard/go-shellquote"
	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"

	"github.com/rigkit-dev/rigkit/shared/git"
)

// goPathVersion is the version of the language that Go gives to code outside any module.
const goPathVersion = "1.21"

// moduleSetup returns the command that makes a module of a commit from before the repository had a go.mod, under the
// name that it has today. It is empty if the repository is no module even now. Nothing says which versions of other
// modules such a commit needs, and one of them may be this one's future under an old name, so none are fetched.
func (r *Repo) moduleSetup(ctx context.Context) string {
	text, _ := git.Text(git.New(ctx, r.Dir, "cat-file", "blob", "HEAD:go.mod")) // Without the file there is no name.
	name, _, _ := module.SplitPathVersion(modfile.ModulePath([]byte(text)))
	if module.CheckImportPath(name) != nil {
		return ""
	}
	return shellquote.Join("go", "mod", "init", name) + " && go mod edit -go=" + goPathVersion
}
