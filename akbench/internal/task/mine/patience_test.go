package mine

import "testing"

func TestTwoLikeFailuresEndASearchOnlyAfterItsFirstMinute(t *testing.T) {
	after := func(details ...string) *patience {
		p := &patience{left: patienceAtFirst}
		for _, detail := range details {
			p.note(Outcome{Reason: SolutionFails, Detail: detail})
		}
		return p
	}
	alike := after("adds fails: no browser in /tmp/1", "sums fails: no browser in /tmp/2")
	if alike.isOver(false) || !alike.isOver(true) {
		t.Error("like failures must end the search late, and not early")
	}
	if after("adds fails: no browser", "sums fails: wrong total").isOver(true) {
		t.Error("unlike failures ended the search")
	}
}
