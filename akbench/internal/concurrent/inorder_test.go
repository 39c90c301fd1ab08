package concurrent_test

import (
	"errors"
	"runtime"
	"sync/atomic"
	"testing"

	"pgregory.net/rapid"

	"github.com/rigkit-dev/rigkit/akbench/internal/concurrent"
)

func TestMapKeepsOrderUpToWhateverEndsIt(t *testing.T) {
	errSource, errCall := errors.New("source"), errors.New("call")
	rapid.Check(t, func(t *rapid.T) {
		position := rapid.IntRange(0, 200)
		length, sourceFails, callFails, readerStops := position.Draw(t, "length"), position.Draw(t,
			"source"), position.Draw(t, "call"), position.Draw(t, "reader")
		numbers := func(yield func(int, error) bool) {
			for i := 0; i < length && yield(i, map[int]error{sourceFails: errSource}[i]); i++ {
				runtime.Gosched()
			}
		}
		var running atomic.Int32
		double := func(i int) (int, error) {
			running.Add(1)
			defer running.Add(-1)
			runtime.Gosched()
			return 2 * i, map[int]error{callFails: errCall}[i]
		}
		got := 0
		for value, err := range concurrent.MapInOrder(numbers, double) {
			if got == readerStops {
				break
			}
			if want := map[int]error{callFails: errCall, sourceFails: errSource}[got]; !errors.Is(err, want) ||
				err == nil && value != 2*got {
				t.Fatalf("item %d is %d, %v; want the error %v", got, value, err, want)
			}
			got++
		}
		if want := min(length, readerStops, sourceFails+1, callFails+1); got != want || running.Load() != 0 {
			t.Fatalf("got %d items, want %d; %d calls still run", got, want, running.Load())
		}
	})
}
