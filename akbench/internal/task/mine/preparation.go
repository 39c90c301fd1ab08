package mine

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"sync"

	"github.com/rigkit-dev/rigkit/akbench/internal/cell/checkout"
	"github.com/rigkit-dev/rigkit/akbench/internal/task/draft"
	"github.com/rigkit-dev/rigkit/shared/toolchain"
)

// No manifest says whether tests import built output or sources, and every run pays for a needless build. So a
// candidate is first proven with nothing built, and then with more for as long as its tests fail.

// errTestsFail marks a rejection after which some tests failed even with the solution.
var errTestsFail = errors.New("tests fail with the solution")

// proveWithLeast proves a candidate with the least preparation that its tests need, and leaves that in cand.
func (m *Miner) proveWithLeast(ctx context.Context, c commit, cand *candidate, p prompt) (proof, error) {
	cand.preparation = draft.Preparation{Build: toolchain.BuildNothing}
	d, err := m.draft(c, cand, p)
	if err != nil {
		return proof{}, err
	}
	dir := d.Repository.Subdir
	known, hasWorked := m.preparations.Load(dir)
	if hasWorked {
		cand.preparation = known.(draft.Preparation)
	}

	var tried []string
	var proven proof
	var first, last error
	for more := true; more; more = m.prepareMore(cand, last, hasWorked) {
		if d, err = m.draft(c, cand, p); err != nil {
			return proof{}, err
		}
		steps := fmt.Sprint(d.Install, d.Setup, d.Build)
		if slices.Contains(tried, steps) {
			continue
		}
		tried = append(tried, steps)
		if proven, last = m.prove(ctx, d, cand); last == nil {
			m.remember(dir, cand)
			return proven, nil
		}
		if first == nil || errors.Is(first, checkout.ErrInstallFailed) {
			first = last
		}
	}
	if errors.Is(last, checkout.ErrBuildFailed) && reasonFor(first) == SolutionFails {
		return proof{}, fmt.Errorf("%w\nA build did not help, since %s", first, last.Error())
	}
	return proof{}, last
}

// registryFault matches how npm, pnpm and Yarn say that a package cannot be had, wherever they install.
var registryFault = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`ERR_PNPM_FETCH_|npm (?:error|ERR!) (?:code E40[134]|network )|Request failed \\?"40|YN0035`)
})

// prepareMore moves a candidate on to the next preparation that could cure a failure, if there is one.
// The costly ones are for a folder in which nothing has worked yet.
func (m *Miner) prepareMore(cand *candidate, failure error, hasWorked bool) bool {
	switch p := &cand.preparation; {
	case errors.Is(failure, checkout.ErrInstallFailed) && registryFault().MatchString(failure.Error()):
		return false
	case errors.Is(failure, checkout.ErrInstallFailed) && !p.OwnScripts:
		p.OwnScripts, cand.cannotShare = true, true
	case !errors.Is(failure, errTestsFail) && !errors.Is(failure, checkout.ErrBuildFailed):
		return false
	case p.Build < toolchain.BuildOwnPackage, p.Build < toolchain.BuildWorkspace && !hasWorked && !p.OwnScripts:
		p.Build++
	case !hasWorked && !p.OwnScripts && cand.HasInstallScripts(m.Tests):
		*p = draft.Preparation{Build: toolchain.BuildDependencies, OwnScripts: true}
	default:
		return false
	}
	return true
}

// remember has the next candidate in dir start from what worked. Its lock file may well be sound.
func (m *Miner) remember(dir string, cand *candidate) {
	worked := cand.preparation
	worked.OwnScripts = worked.OwnScripts && !cand.cannotShare
	m.preparations.Store(dir, worked)
}
