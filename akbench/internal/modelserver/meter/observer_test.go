package meter

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestCallsDoNotWaitForTheirObserver(t *testing.T) {
	var sent, shown []string
	allAnswered := make(chan struct{})
	echo := listen(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		_, _ = w.Write(body)
	})
	r := newRig(t, echo, func(c *Config) {
		c.OnRequest = func(body []byte) {
			<-allAnswered
			shown = append(shown, string(body))
		}
	})
	for i := range 20 {
		body := fmt.Sprintf(`{"model":"m","messages":[%q]}`, strings.Repeat(fmt.Sprint(i), 50_000))
		if _, reply := r.post(chatPath, body); reply != body {
			t.Errorf("call %d reached the server changed", i)
		}
		sent = append(sent, body)
	}
	close(allAnswered)
	r.Report()
	if !cmp.Equal(sent, shown) {
		t.Error("the observer did not get each request, unchanged and in order")
	}
}
