// Package cli is the akin command, a file for each subcommand.
//
// The commands that use a data folder are clients of the API. They reach the
// server that has the folder open, or else open it themselves and call the same
// handlers directly.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"example.com/akin/sidecar/version"
)

// The exit codes.
const (
	exitFailed  = 1 // nothing was done, or not to the end
	exitUsage   = 2
	exitPartial = 3 // some of the files failed, and the others were handled
)

// exit is an error with its exit code.
type exit struct {
	code int
	error
}

func (e exit) Unwrap() error { return e.error }

func usagef(format string, args ...any) error { return exit{exitUsage, fmt.Errorf(format, args...)} }

// Main runs a command line until it ends or is interrupted, and returns the exit code.
func Main(args []string, stdout, stderr io.Writer) int {
	paceCollector()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	return Run(ctx, args, stdout, stderr)
}

// Run is [Main] with a context in place of signals.
func Run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	root := newRoot()
	root.SetArgs(append([]string{}, args...))
	root.SetOut(stdout)
	root.SetErr(stderr)
	command, err := root.ExecuteContextC(ctx)
	if err == nil {
		return 0
	}
	code := exitUsage // what cobra finds wrong before a command runs
	if e, ok := errors.AsType[exit](err); ok {
		code = e.code
	}
	fmt.Fprintln(stderr, "akin:", printable(err.Error(), "\n\t"))
	if code == exitUsage {
		fmt.Fprintf(stderr, "See `%s --help`.\n", command.CommandPath())
	}
	return code
}

func newRoot() *cobra.Command {
	root := &cobra.Command{
		Use:   "akin",
		Short: "IRMA tags and similar cases for an image archive",
		Long: `Akin runs beside a PACS. It tags each radiograph with its IRMA code, writes the
tag back as a structured report, and finds similar cases. It supports search and
cataloguing; it does not diagnose.

Exit codes: 0 done, 1 failed, 2 wrong usage, 3 some of the files failed.`,
		Example:       "  akin demo\n  akin serve --config akin.toml",
		Version:       version.String(),
		SilenceErrors: true, SilenceUsage: true,
	}
	for _, group := range []struct {
		title    string
		commands []*cobra.Command
	}{
		{"Run:", []*cobra.Command{demoCommand(), serveCommand()}},
		{"Work on files:", []*cobra.Command{trainCommand(), annotateCommand(), evaluateCommand(), inspectCommand(), encoderCommand()}},
		{"Work on the catalogue:", []*cobra.Command{
			importCommand(), searchCommand(), showCommand(), reviewCommand(), auditCommand(), correctCommand(), reportCommand(),
		}},
		{"Work on cervigrams:", []*cobra.Command{regionsCommand(), proposeCommand(), markCommand(), findingsCommand(), visitsCommand()}},
		{"Administer:", []*cobra.Command{
			statusCommand(), doctorCommand(), modelCommand(), backfillCommand(), reconcileCommand(), orphansCommand(), failuresCommand(),
			forgetCommand(), backupCommand(), restoreCommand(), migrateCommand(),
			tokenCommand(), loginCommand(), auditLogCommand(),
		}},
	} {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title})
		for _, command := range group.commands {
			command.GroupID = group.title
			root.AddCommand(command)
		}
	}
	root.AddCommand(versionCommand())
	return root
}

// run makes a function a command's body, whose errors are failures unless they say otherwise.
func run(body func(cmd *cobra.Command, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		err := body(cmd, args)
		if _, coded := errors.AsType[exit](err); err == nil || coded {
			return err
		}
		return exit{exitFailed, err}
	}
}

// group returns a command that only holds others.
func group(name, short string, commands ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{Use: name, Short: short, Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() }}
	cmd.AddCommand(commands...)
	return cmd
}

// note tells a person something that is not the result.
func note(cmd *cobra.Command, format string, args ...any) {
	fmt.Fprintln(cmd.ErrOrStderr(), printable(fmt.Sprintf(format, args...), "\n"))
}

// warnings is the log of a command that is not the server.
func warnings(cmd *cobra.Command) *slog.Logger {
	return slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), &slog.HandlerOptions{Level: slog.LevelWarn}))
}
