package meter

import (
	"net/http"
	"sync"
)

// Recorder returns an endpoint with no model behind it. It hands each request's
// body to onRequest and refuses it. At the agent's first turn, the first request
// that offers tools, it calls done.
func Recorder(onRequest func(body []byte), done func()) http.Handler {
	var mu sync.Mutex
	var finished bool
	return http.HandlerFunc(func(w http.ResponseWriter, hr *http.Request) {
		r, refused := readRequest(w, hr)
		if refused == nil {
			refused = &refusal{http.StatusBadRequest, "this run only records what the agent sends"}
			mu.Lock()
			defer mu.Unlock()
			if !r.free && !finished {
				onRequest(r.body)
				if finished = r.offersTools; finished {
					done()
				}
			}
		}
		refused.write(w)
	})
}
