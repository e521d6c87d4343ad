package scratch

import (
	"context"
	"errors"
	"os"
	"testing"
)

func TestAFailedWriteEndsTheComputationWithItsCause(t *testing.T) {
	err := OnDisk(t.Context(), t.TempDir(), func(ctx context.Context, s *Space) error {
		s.file.Close()
		Keep(s, []float32{1, 2})
		if ctx.Err() == nil {
			t.Error("the computation goes on")
		}
		return ctx.Err()
	})
	if !errors.Is(err, os.ErrClosed) {
		t.Errorf("got %v", err)
	}
}
