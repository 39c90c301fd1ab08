package pgtest

import (
	"errors"
	"sync"
	"testing"

	"github.com/rigkit-dev/rigkit/shared/testkit/clitest"
)

// New starts a server for one test, which may stop and resume it.
func New(t testing.TB) *Server {
	t.Helper()
	clitest.Slow(t, "it starts PostgreSQL")
	s, err := Start("fsync=off")
	check(t, err)
	t.Cleanup(func() { check(t, s.Close()) })
	return s
}

var shared struct {
	sync.Mutex
	server *Server
}

// URL returns an empty database on a server that all the tests of a package
// share. Their TestMain must call CloseShared.
func URL(t testing.TB) string {
	t.Helper()
	clitest.Slow(t, "it starts PostgreSQL")
	shared.Lock()
	defer shared.Unlock()
	if shared.server == nil {
		var err error
		shared.server, err = Start("fsync=off")
		check(t, err)
	}
	url, err := shared.server.NewDatabase()
	check(t, err)
	return url
}

// CloseShared removes the server behind URL, if one was started.
func CloseShared() {
	if shared.server != nil {
		_ = shared.server.Close() // the tests are over, and it ends with this process
	}
}

func check(t testing.TB, err error) {
	t.Helper()
	if errors.Is(err, ErrNotInstalled) {
		clitest.Missing(t, err.Error())
	}
	if err != nil {
		t.Fatal(err)
	}
}
