package testrig

import (
	"bytes"
	"net"
	"os"
	"os/exec"
	"sync"
	"testing"
	"time"
)

// waitTimeout bounds every wait. It is there to end a test that hangs, not to time one.
const waitTimeout = 2 * time.Minute

// pollInterval is the pause between two looks at a condition.
const pollInterval = 25 * time.Millisecond

// Eventually waits until done returns true. The test fails if that takes too long.
func Eventually(t testing.TB, what string, done func() bool) {
	t.Helper()
	start := time.Now()
	for !done() {
		if time.Since(start) > waitTimeout {
			t.Fatalf("gave up waiting for %s", what)
		}
		time.Sleep(pollInterval)
	}
}

// FreePort returns a loopback port that nothing listens on.
func FreePort(t testing.TB) int {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return listener.Addr().(*net.TCPAddr).Port
}

// Output collects what a program prints. It is safe for concurrent use.
type Output struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (o *Output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.Write(p)
}

func (o *Output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.String()
}

// Reset discards what has been collected.
func (o *Output) Reset() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.text.Reset()
}

// ShowOnFailure logs the end of the output, if there is any and the test fails.
func (o *Output) ShowOnFailure(t testing.TB, name string) {
	const maxBytes = 4000
	t.Cleanup(func() {
		if t.Failed() && o.String() != "" {
			t.Logf("%s printed:\n%s", name, lastBytes(o.String(), maxBytes))
		}
	})
}

// Process is a program that runs beside a test, and is killed when the test ends.
type Process struct {
	Output
	cmd   *exec.Cmd
	ended chan struct{}
}

// Start starts a program, with more variables in its environment.
func Start(t testing.TB, env []string, path string, args ...string) *Process {
	t.Helper()
	p := &Process{cmd: exec.Command(path, args...), ended: make(chan struct{})}
	p.cmd.Env = append(os.Environ(), env...)
	p.cmd.Stdout = &p.Output
	p.cmd.Stderr = &p.Output
	if err := p.cmd.Start(); err != nil {
		t.Fatal(err)
	}
	go func() {
		_ = p.cmd.Wait()
		close(p.ended)
	}()
	p.ShowOnFailure(t, path)
	t.Cleanup(func() { p.Stop(os.Kill) })
	return p
}

// Stop sends a signal, waits for the end, and returns the exit code.
func (p *Process) Stop(signal os.Signal) int {
	_ = p.cmd.Process.Signal(signal)
	<-p.ended
	return p.cmd.ProcessState.ExitCode()
}

// Ended tells whether the program has exited.
func (p *Process) Ended() bool {
	select {
	case <-p.ended:
		return true
	default:
		return false
	}
}

// PID returns the process ID.
func (p *Process) PID() int { return p.cmd.Process.Pid }

// AwaitPort waits until something listens on an address.
func AwaitPort(t testing.TB, address string) {
	t.Helper()
	Eventually(t, "a listener on "+address, func() bool {
		conn, err := net.Dial("tcp", address)
		if err != nil {
			return false
		}
		return conn.Close() == nil
	})
}
