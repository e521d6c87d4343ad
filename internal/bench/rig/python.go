package rig

import (
	"cmp"
	"encoding/json"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// Python runs a peer's script with the interpreter that AKIN_PYTHON names, and returns the JSON that it prints.
// Settings of OpenBLAS and OpenMP are removed from its environment, so that it picks its own kernels and threads.
func Python[T any](t testing.TB, script string, args ...string) (result T) {
	python := cmp.Or(os.Getenv("AKIN_PYTHON"), "python3")
	cmd := exec.CommandContext(t.Context(), python, append([]string{"-c", script}, args...)...)
	cmd.Env = slices.DeleteFunc(os.Environ(), func(v string) bool {
		return strings.HasPrefix(v, "OPENBLAS_") || strings.HasPrefix(v, "OMP_")
	})
	cmd.Stderr = os.Stderr
	printed, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v; AKIN_PYTHON must name a Python with internal/bench/requirements.txt installed", cmd.Path, err)
	}
	Check(t, json.Unmarshal(printed, &result))
	return result
}
