package limits

import (
	"context"
	"io/fs"
	"path/filepath"
	"slices"
	"time"

	"github.com/rigkit-dev/rigkit/shared/sandbox"
)

// watchDisk stops the run when its folders have grown by more than its limit.
// The function that it returns ends the watch, after a last look.
func watchDisk(ctx context.Context, dirs []string, limit int64, stop context.CancelCauseFunc) (finish func()) {
	if limit == 0 {
		return func() {}
	}
	allowed := sizeOf(dirs) + limit
	check := func() {
		if sizeOf(dirs) > allowed {
			stop(exceededError(sandbox.DiskLimit))
		}
	}
	ctx, cancel := context.WithCancel(ctx)
	go func() {
		for pause := time.Duration(0); ; {
			select {
			case <-ctx.Done():
				return
			case <-time.After(max(pause, 200*time.Millisecond)):
			}
			began := time.Now()
			check()
			pause = 20 * time.Since(began) // A large tree is looked at less often.
		}
	}()
	return func() {
		cancel()
		check()
	}
}

// sizeOf adds up the files in dirs. They come and go meanwhile, so one that
// cannot be read is skipped.
func sizeOf(dirs []string) (bytes int64) {
	for _, dir := range dirs {
		_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, _ error) error {
			if entry == nil {
				return nil
			}
			if path != dir && entry.IsDir() && slices.Contains(dirs, path) {
				return fs.SkipDir // It has its own turn.
			}
			if info, err := entry.Info(); err == nil && info.Mode().IsRegular() {
				bytes += stored(info)
			}
			return nil
		})
	}
	return bytes
}
