package memory

import (
	"context"
	"slices"

	"github.com/rigkit-dev/rigkit/shared/exitcode"
)

// SessionDecision is the gate's decision on one learning session.
type SessionDecision struct {
	Session      string `json:"session"`
	LearningRuns int    `json:"learning_runs"`
	Decision
}

// DecideAll puts each session to the gate.
func (g Gate) DecideAll(ctx context.Context, sessions []*Session) ([]SessionDecision, error) {
	decisions := make([]SessionDecision, len(sessions))
	for i, session := range sessions {
		decision, err := g.Decide(ctx, session)
		if err != nil {
			return nil, err
		}
		decisions[i] = SessionDecision{session.ID, len(session.Tasks), decision}
	}
	return decisions, nil
}

// Blocked returns an error unless every decision allows replay.
func Blocked(decisions []SessionDecision) error {
	if slices.ContainsFunc(decisions, func(d SessionDecision) bool { return !d.Allowed }) {
		return exitcode.New("replay_blocked", "replay is blocked").WithHint("see the reason that each gate gives")
	}
	return nil
}

// PluginRef returns the id or id@version of the session's plugin, or "" if it names none.
func (s *Session) PluginRef() string {
	if s.Plugin.ID == "" || s.Plugin.Version == "" {
		return s.Plugin.ID
	}
	return s.Plugin.ID + "@" + s.Plugin.Version
}
