// Package concurrent holds small aids for concurrent work: shared results, ordered streams and timers.
package concurrent

import "sync"

// A Memo computes the value of each key once. It does not remember a failure, so
// a retry tries again. The zero Memo is ready to use.
type Memo[K comparable, V any] struct{ slots sync.Map }

type slot[V any] struct {
	sync.Mutex
	value V
	done  bool
}

// Forget has the value of key computed again.
func (m *Memo[K, V]) Forget(key K) { m.slots.Delete(key) }

// Get returns the value of key. Callers that ask while it is computed wait.
func (m *Memo[K, V]) Get(key K, compute func() (V, error)) (V, error) {
	stored, _ := m.slots.LoadOrStore(key, new(slot[V]))
	s := stored.(*slot[V])
	s.Lock()
	defer s.Unlock()
	if s.done {
		return s.value, nil
	}
	value, err := compute()
	s.value, s.done = value, err == nil
	return value, err
}
