// Package cli is the akin command.
//
// Each subcommand has a file of its own, and [newRoot] lists them all. Flags that several commands share are in the
// files named *_flags.go.
//
// The commands that use an installation are clients of the API, and hold no rules of their own. They reach the server
// that has the data folder open, or else open it themselves and call the same handlers directly; see [withClient].
// The other commands work on files alone.
package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/spf13/cobra"

	"example.com/akin/sidecar/internal/version"
)

// Main runs a command line until it ends or is interrupted, and returns the exit code.
func Main(args []string, stdout, stderr io.Writer) int {
	tuneGC()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// Only the first signal is caught, so a second one ends the process at once.
	context.AfterFunc(ctx, stop)
	return Run(ctx, args, stdout, stderr)
}

// Run is [Main] with a context in place of signals.
func Run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	if args == nil {
		// Cobra would take nil to mean the arguments of the process.
		args = []string{}
	}
	root := newRoot()
	root.SetArgs(slices.Clone(args))
	root.SetOut(stdout)
	root.SetErr(stderr)
	command, err := root.ExecuteContextC(ctx)
	if err == nil {
		return 0
	}
	fmt.Fprintln(stderr, "akin:", printableExcept(err.Error(), "\n\t"))
	code := exitCode(err)
	if code == exitUsage {
		fmt.Fprintf(stderr, "See `%s --help`.\n", command.CommandPath())
	}
	return code
}

// newRoot returns the command akin, with all its subcommands.
func newRoot() *cobra.Command {
	root := &cobra.Command{
		Use:   "akin",
		Short: "IRMA tags and similar cases for an image archive",
		Long: `Akin runs beside a PACS. It tags each radiograph with its IRMA code, writes the
tag back as a structured report, and finds similar cases. It supports search and
cataloguing; it does not diagnose.

Exit codes: 0 done, 1 failed, 2 wrong usage, 3 some of the files failed.`,
		Example: "  akin demo\n" +
			"  akin serve --config akin.toml",
		Version:       version.String(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	addSection(root, "Run:",
		demoCommand(),
		serveCommand(),
	)
	addSection(root, "Work on files:",
		trainCommand(),
		annotateCommand(),
		evaluateCommand(),
		inspectCommand(),
		encoderCommand(),
	)
	addSection(root, "Work on the catalogue:",
		importCommand(),
		listCommand(),
		searchCommand(),
		showCommand(),
		priorsCommand(),
		reviewCommand(),
		headerDisagreementsCommand(),
		qualityCommand(),
		duplicatesCommand(),
		correctCommand(),
		historyCommand(),
		reportCommand(),
		exportCommand(),
	)
	addSection(root, "Work on cervigrams:",
		regionsCommand(),
		proposeCommand(),
		markCommand(),
		findingsCommand(),
		visitsCommand(),
	)
	addSection(root, "Administer:",
		statusCommand(),
		doctorCommand(),
		modelCommand(),
		backfillCommand(),
		reconcileCommand(),
		orphansCommand(),
		routeCommand(),
		failuresCommand(),
		forgetCommand(),
		backupCommand(),
		restoreCommand(),
		migrateCommand(),
		tokenCommand(),
		loginCommand(),
		auditLogCommand(),
	)
	root.AddCommand(versionCommand())
	return root
}

// addSection adds commands that the help lists together under a title.
func addSection(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title})
	for _, command := range commands {
		command.GroupID = title
		root.AddCommand(command)
	}
}

// parentCommand returns a command that only holds subcommands. Run by itself, it prints its help.
func parentCommand(name, short string, subcommands ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{
		Use:   name,
		Short: short,
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(subcommands...)
	return cmd
}
