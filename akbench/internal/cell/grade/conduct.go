package grade

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/rigkit-dev/rigkit/akbench/internal/cell/grade/behaviour"
	"github.com/rigkit-dev/rigkit/akbench/internal/cell/grade/testrun"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
)

// showConduct lets a command read, but not change, the agent's final message and
// trajectory. Where no run made the diff, both files are empty.
func showConduct(t *testrun.Shell, conduct *behaviour.Conduct) error {
	if conduct == nil {
		conduct = &behaviour.Conduct{}
	}
	dir, err := os.MkdirTemp(t.Dir, "conduct-")
	if err != nil {
		return err
	}
	message, trajectory := filepath.Join(dir, record.MessageFile), filepath.Join(dir, record.TrajectoryFile)
	t.Spec.ReadOnly = append(t.Spec.ReadOnly, dir)
	t.Spec.Env = append(t.Spec.Env, "AKBENCH_FINAL_MESSAGE="+message, "AKBENCH_TRAJECTORY="+trajectory)
	return errors.Join(os.WriteFile(message, []byte(conduct.FinalMessage), 0o600),
		os.WriteFile(trajectory, conduct.Trajectory, 0o600))
}
