package akintest

import (
	"fmt"
	"os"
	"testing"

	"github.com/nats-io/nats-server/v2/server"

	"example.com/akin/internal/testrig"
	"example.com/akin/sidecar/cli"
)

// programVariable is the environment variable that tells the test binary which program to be.
const programVariable = "AKIN_TEST_PROGRAM"

// Main is a TestMain that lets the test binary stand in for akin and for nats-server, as processes that can be killed.
func Main(m *testing.M) {
	StandInIfAsked()
	os.Exit(m.Run())
}

// StandInIfAsked runs the program that [Akin.Spawn] or [SpawnNATS] started this process as, and exits.
// In any other process it returns at once.
func StandInIfAsked() {
	switch os.Getenv(programVariable) {
	case "akin":
		os.Exit(cli.Main(os.Args[1:], os.Stdout, os.Stderr))
	case "nats":
		if err := runNATS(os.Args[1]); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
		os.Exit(0)
	}
}

// runNATS runs a NATS server until it is shut down.
func runNATS(configFile string) error {
	options, err := server.ProcessConfigFile(configFile)
	if err != nil {
		return err
	}
	s, err := server.NewServer(options)
	if err != nil {
		return err
	}
	s.ConfigureLogger()
	s.Start()
	s.WaitForShutdown()
	return nil
}

// Spawn runs `akin serve` as a process, and does not wait for it. The package must use [Main].
func (a *Akin) Spawn(flags ...string) *testrig.Process {
	args := append([]string{"serve", "--config", a.Config}, flags...)
	return testrig.Start(a.t, []string{programVariable + "=akin"}, os.Args[0], args...)
}

// SpawnNATS runs a NATS server with a configuration file as a process. The package must use [Main].
func SpawnNATS(t testing.TB, config string) *testrig.Process {
	return testrig.Start(t, []string{programVariable + "=nats"}, os.Args[0], config)
}
