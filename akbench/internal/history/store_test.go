package history_test

import (
	"net/url"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/rigkit-dev/rigkit/akbench/internal/history"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/historytest"
	"github.com/rigkit-dev/rigkit/shared/testkit/must"
	"github.com/rigkit-dev/rigkit/shared/testkit/pgtest"
)

func TestParseURL(t *testing.T) {
	root := t.TempDir()
	for raw, want := range map[string]string{
		"data/h.sqlite":                           filepath.Join(root, "data/h.sqlite"),
		"sqlite:///data/h.sqlite":                 filepath.Join(root, "data/h.sqlite"),
		"sqlite:///" + filepath.Join(root, "h"):   filepath.Join(root, "h"),
		"postgresql+psycopg://u:pw@db:5959/bench": "postgres://u:***@db:5959/bench",
		"POSTGRES://u@db/bench?password=pw&a=b":   "postgres://u@db/bench?password=***&a=b",
	} {
		same(t, want, must.Value(history.ParseURL(raw, root)).String())
	}
	for _, raw := range []string{"mysql://u:pw@db/bench", "sqlite://", "postgres://u:pw/pw@db/bench"} {
		_, err := history.ParseURL(raw, root)
		wantCode(t, err, "database_url_invalid")
		if strings.Contains(err.Error(), "pw") {
			t.Errorf("the password shows in %q", err)
		}
	}
}

func FuzzMaskURL(f *testing.F) {
	f.Add("p@ss:w/rd?#")
	f.Fuzz(func(t *testing.T, password string) {
		u := url.URL{Scheme: "postgres", User: url.UserPassword("u", password), Host: "db", RawQuery: url.Values{
			"password": {password},
		}.Encode()}
		same(t, "postgres://u:***@db?password=***", history.MaskURL(u.String()))
	})
}

func TestOpenErrorsHideThePassword(t *testing.T) {
	good := pgtest.URL(t)
	for _, raw := range []string{good + "&connect_timeout=soon&password=" +
		pgtest.Password, strings.Replace(good, pgtest.Password, pgtest.Password+"x", 1)} {
		_, err := history.Open(t.Context(), history.Options{URL: raw})
		wantCode(t, err, "database_unavailable")
		if strings.Contains(err.Error(), pgtest.Password) {
			t.Errorf("the password shows in %q", err)
		}
	}
}

func TestOnlyCreateCreatesAndManyMayAtOnce(t *testing.T) {
	for name, raw := range map[string]func(testing.TB) string{
		"sqlite":     func(t testing.TB) string { return filepath.Join(t.TempDir(), "odd ?#% name", "h.sqlite") },
		"postgresql": pgtest.URL,
	} {
		t.Run(name, func(t *testing.T) {
			options := history.Options{URL: raw(t)}
			_, err := history.Open(t.Context(), options)
			wantCode(t, err, "no_history")

			options.Create = true
			var group sync.WaitGroup
			for range 3 {
				group.Go(func() {
					store, err := history.Open(t.Context(), options)
					if err == nil {
						err = store.Close()
					}
					if err != nil {
						t.Error(err)
					}
				})
			}
			group.Wait()
		})
	}
}

func TestNewerSchemaIsRefused(t *testing.T) {
	historytest.Each(t, func(t *testing.T, h historytest.History) {
		var version int
		must.OK(t, h.DB().QueryRow(`SELECT MAX(version_id) FROM akbench_migrations`).Scan(&version))
		same(t, history.SchemaVersion, version)

		must.Value(h.DB().Exec(`INSERT INTO akbench_migrations (version_id, is_applied) VALUES (99, TRUE)`))
		_, err := history.Open(t.Context(), history.Options{URL: h.Location().Address, Create: true})
		wantCode(t, err, "history_too_new")
	})
}
