package akintest

import (
	"fmt"
	"os"
	"testing"

	"github.com/nats-io/nats-server/v2/server"

	"example.com/akin/internal/testrig"
	"example.com/akin/sidecar/cli"
)

const standIn = "AKIN_TEST_PROGRAM"

// Main is a TestMain that lets the test program stand in for akin and for nats-server, as processes that can be killed.
func Main(m *testing.M) {
	switch os.Getenv(standIn) {
	case "akin":
		os.Exit(cli.Main(os.Args[1:], os.Stdout, os.Stderr))
	case "nats":
		options, err := server.ProcessConfigFile(os.Args[1])
		var s *server.Server
		if err == nil {
			s, err = server.NewServer(options)
		}
		if err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
		s.ConfigureLogger()
		s.Start()
		s.WaitForShutdown()
		os.Exit(0)
	}
	os.Exit(m.Run())
}

// Spawn runs `akin serve` as a process, and does not wait for it. The package must use [Main].
func (a *Akin) Spawn(args ...string) *testrig.Process {
	return testrig.Start(a.t, []string{standIn + "=akin"}, os.Args[0], append([]string{"serve", "--config", a.Config}, args...)...)
}

// SpawnNATS runs a NATS server with a configuration file as a process. The package must use [Main].
func SpawnNATS(t testing.TB, config string) *testrig.Process {
	return testrig.Start(t, []string{standIn + "=nats"}, os.Args[0], config)
}
