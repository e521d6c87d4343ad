package served

import (
	"os"
	"path/filepath"

	"example.com/akin/internal/bench/rig"
	"example.com/akin/internal/testrig"
)

// FillOnce fills the data folder. If keep names a folder, it keeps a copy there, which later runs take instead.
// No server may be running.
func (a *Akin) FillOnce(keep string, fill func()) {
	t := a.t
	data := a.Data()
	if keep == "" {
		fill()
		return
	}
	kept := filepath.Join(keep, "data")
	if _, err := os.Stat(kept); err == nil {
		rig.Check(t, os.RemoveAll(data))
		testrig.Run(t, "cp", "--archive", kept, data)
	} else {
		fill()
		rig.Check(t, os.MkdirAll(keep, 0o700))
		testrig.Run(t, "cp", "--archive", data, kept)
	}
	// Without this, the server's first commit would wait for all that has been copied.
	testrig.Run(t, "sync", "-f", data)
}
