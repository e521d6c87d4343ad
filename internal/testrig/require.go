package testrig

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"
)

// Missing ends a test that cannot run without something. The test skips, or fails where CI is set.
func Missing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatalf("CI needs %s", what)
	}
	t.Skipf("needs %s", what)
}

// checks maps the description of each requirement to a func() error that checks it once and remembers the result.
var checks sync.Map

// require ends the test as [Missing] does if check returns an error, and gives that error as the reason.
//
// The check runs once in a process for each description, so the description must include any path that can vary.
// A check must not run Akin's own code, or a bug in Akin would skip the test that should have found it.
func require(t testing.TB, description string, check func() error) {
	t.Helper()
	checkOnce, _ := checks.LoadOrStore(description, sync.OnceValue(check))
	if err := checkOnce.(func() error)(); err != nil {
		Missing(t, fmt.Sprintf("%s: %v", description, err))
	}
}

// checkTimeout ends a check whose program hangs. It allows for Chromium's first start on a busy machine.
const checkTimeout = 3 * time.Minute

// tryCommand runs a command line for a check, with input as its standard input, and returns all that it printed.
// If the program fails, the error includes the end of that output.
func tryCommand(input string, line ...string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), checkTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, line[0], line[1:]...)
	cmd.Stdin = strings.NewReader(input)
	cmd.WaitDelay = time.Second // A child process may keep the output open after the program has ended.
	output, err := cmd.CombinedOutput()
	if err != nil {
		return string(output), withOutput(err, string(output))
	}
	return string(output), nil
}

// withOutput adds the end of a program's output to an error, since that is where a program says what is wrong.
func withOutput(err error, output string) error {
	const maxBytes = 600
	output = strings.TrimSpace(output)
	if output == "" {
		return err
	}
	return fmt.Errorf("%w\n%s", err, lastBytes(output, maxBytes))
}

// lastBytes returns at most n bytes from the end of text.
func lastBytes(text string, n int) string {
	return text[max(0, len(text)-n):]
}

// inTempDir runs a check in a new folder, which it removes afterwards.
func inTempDir(check func(dir string) error) error {
	dir, err := os.MkdirTemp("", "akin-check")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	return check(dir)
}
