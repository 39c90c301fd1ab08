package checkout

import (
	"context"
	"crypto/sha1" //nolint:gosec // Older releases of Corepack wrote it.
	"crypto/sha256"
	"crypto/sha512"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"strings"

	"github.com/rigkit-dev/rigkit/shared/file/fspath"
	"github.com/rigkit-dev/rigkit/shared/sandbox"
	"github.com/rigkit-dev/rigkit/shared/toolchain"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

// fetchManager installs a package manager from its makers' npm package, once, and returns its program.
// It runs apart from the repository, whose settings could name another registry.
func (st *Start) fetchManager(ctx context.Context, pin toolchain.Pin, with []string) (string, error) {
	dir := filepath.Join(st.store.dir, "managers", folderName(pin.Package))
	program := filepath.Join(dir, "node_modules", ".bin", pin.Program)
	if fspath.Exists(program) {
		return program, checkManager(pin, dir)
	}
	if err := errors.Join(st.Require("npm"), os.MkdirAll(filepath.Dir(dir), 0o755)); err != nil {
		return "", err
	}
	draft, err := os.MkdirTemp(filepath.Dir(dir), ".draft-")
	if err != nil {
		return "", err
	}
	defer workspace.Discard(draft)
	slog.Info(fmt.Sprintf("%s asks for %s, which is not installed, so it is fetched with npm", pin.File, pin))
	settings, _ := mirrorSettings()
	spec := sandbox.Spec{Dir: draft, Network: sandbox.OpenNetwork, Env: settings, Tools: []string{"node", "npm"}}
	addPrograms(&spec, with)
	// The archive stays, since another commit may give this version a hash.
	const fetch = `mv -- "$(npm pack --loglevel=error "$0")" "$1" && npm install --prefix . --no-audit --no-fund "./$1"`
	if err := st.mustRun(ctx, spec, "npm install "+pin.Package, "sh", "-c", fetch, pin.Package, managerArchive); err != nil {
		return "", err
	}
	if err := checkManager(pin, draft); err != nil {
		return "", err
	}
	if err := os.Rename(draft, dir); err != nil && !errors.Is(err, fs.ErrExist) {
		return "", err
	}
	return program, nil
}

const managerArchive = "manager.tgz"

// checkManager compares the package manager in dir with the pin's hash, as Corepack would.
func checkManager(pin toolchain.Pin, dir string) error {
	if pin.Hash == "" {
		return nil
	}
	algorithm, want, _ := strings.Cut(pin.Hash, ".")
	newHash := map[string]func() hash.Hash{
		"sha1": sha1.New, "sha224": sha256.New224, "sha256": sha256.New, "sha384": sha512.New384, "sha512": sha512.New,
	}[algorithm]
	const hint = "correct packageManager, or put that version on PATH yourself"
	if newHash == nil {
		return ErrSetupFailed.New("%s gives %s a hash of the unknown kind %.20q", pin.File, pin, algorithm).WithHint(hint)
	}
	// For Yarn 2 and later, the hash is mostly that of the script.
	for _, name := range []string{managerArchive, "node_modules/@yarnpkg/cli-dist/bin/yarn.js"} {
		data, _ := os.ReadFile(filepath.Join(dir, name)) // What is missing has another hash.
		sum := newHash()
		sum.Write(data)
		if strings.EqualFold(hex.EncodeToString(sum.Sum(nil)), want) {
			return nil
		}
	}
	return ErrSetupFailed.New("the package %s does not have the hash that %s gives it", pin.Package, pin.File).WithHint(hint)
}
