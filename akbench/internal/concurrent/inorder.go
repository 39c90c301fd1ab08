package concurrent

import (
	"iter"
	"runtime"
	"sync"
)

// MapInOrder yields f of each item, up to the first error. It calls f for a few items
// at once, so its memory does not grow with the stream. No call outlives it.
func MapInOrder[T, U any](items iter.Seq2[T, error], f func(T) (U, error)) iter.Seq2[U, error] {
	type result struct {
		value U
		err   error
	}
	return func(yield func(U, error) bool) {
		var calls sync.WaitGroup
		defer calls.Wait()
		pending := make(chan chan result, 8*runtime.GOMAXPROCS(0))
		yieldOldest := func() bool {
			oldest := <-<-pending
			return yield(oldest.value, oldest.err) && oldest.err == nil
		}
		for item, err := range items {
			if len(pending) == cap(pending) && !yieldOldest() {
				return
			}
			done := make(chan result, 1)
			pending <- done
			if err != nil {
				done <- result{err: err}
				break
			}
			calls.Go(func() {
				value, err := f(item)
				done <- result{value, err}
			})
		}
		for len(pending) > 0 {
			if !yieldOldest() {
				return
			}
		}
	}
}
