package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"
)

// These are the exit codes of a command that did not succeed.
const (
	// exitFailed means that nothing was done, or that the work was not finished.
	exitFailed = 1
	// exitUsage means that the command line was wrong.
	exitUsage = 2
	// exitPartial means that some of the files or rows failed, and that the others were handled.
	exitPartial = 3
)

// exitError is an error with its exit code.
type exitError struct {
	error
	code int
}

func (e exitError) Unwrap() error { return e.error }

// asUsageError marks an error as a fault of the command line.
func asUsageError(err error) error { return exitError{error: err, code: exitUsage} }

// usageErrorf returns an error that says what is wrong with the command line.
func usageErrorf(format string, args ...any) error { return asUsageError(fmt.Errorf(format, args...)) }

// partialErrorf returns the error of a command that has handled only some of its input.
func partialErrorf(format string, args ...any) error {
	return exitError{error: fmt.Errorf(format, args...), code: exitPartial}
}

// withBody sets what a command does, and returns the command.
// An error from the body gives [exitFailed], unless it has an exit code of its own.
func withBody(cmd *cobra.Command, body func(args []string) error) *cobra.Command {
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		err := body(args)
		if err == nil {
			return nil
		}
		if _, hasCode := errors.AsType[exitError](err); hasCode {
			return err
		}
		return exitError{error: err, code: exitFailed}
	}
	return cmd
}

// exitCode returns the exit code for the error of a command.
func exitCode(err error) int {
	if coded, ok := errors.AsType[exitError](err); ok {
		return coded.code
	}
	// Every error from a body has a code, so this one is cobra's, about the flags or the arguments.
	return exitUsage
}
