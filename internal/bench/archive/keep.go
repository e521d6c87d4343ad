package main

import (
	"os"
	"path/filepath"
	"testing"

	"example.com/akin/internal/bench/rig"
	"example.com/akin/internal/testrig"
)

// fillOnce fills a data folder. With the flag -keep, it keeps a copy, which later runs take instead.
// No server may be running.
func fillOnce(t testing.TB, data string, fill func()) {
	if *keep == "" {
		fill()
		return
	}
	kept := filepath.Join(*keep, "data")
	if _, err := os.Stat(kept); err == nil {
		rig.Check(t, os.RemoveAll(data))
		testrig.Run(t, "cp", "--archive", kept, data)
	} else {
		fill()
		rig.Check(t, os.MkdirAll(*keep, 0o700))
		testrig.Run(t, "cp", "--archive", data, kept)
	}
	// Without this, the server's first commit would wait for all that has been copied.
	testrig.Run(t, "sync", "-f", data)
}
