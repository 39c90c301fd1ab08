package project

import (
	"net"
	"net/url"
	"strconv"
	"time"

	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
)

// DatabaseURL returns the history's address, password included: a URL, or the
// path of the SQLite file.
func (p *Project) DatabaseURL() string {
	if p.Database.URL != "" {
		return p.Database.URL
	}
	if p.Database.Backend == "sqlite" {
		return p.Paths.DatabaseFile
	}
	pg := p.Database.Postgres
	address := url.URL{Scheme: "postgres", User: url.User(pg.User), Host: net.JoinHostPort(pg.Host,
		strconv.Itoa(pg.Port)), Path: pg.Database}
	if pg.Password != "" {
		address.User = url.UserPassword(pg.User, pg.Password)
	}
	if pg.Namespace != "" {
		address.RawQuery = url.Values{"search_path": {pg.Namespace}}.Encode()
	}
	return address.String()
}

// DatabaseTimeout returns how long to wait for a connection or a lock.
func (p *Project) DatabaseTimeout() time.Duration {
	return descriptor.Seconds(p.Database.TimeoutSeconds)
}
