package cli

import (
	"bufio"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"time"
	"unicode"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"
	"golang.org/x/term"
)

// notef writes a line to standard error. It is for what a person should know, and is not part of the result.
func notef(cmd *cobra.Command, format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	fmt.Fprintln(cmd.ErrOrStderr(), printableExcept(text, "\n"))
}

// warningLog returns the log of a command other than serve. It writes only warnings and errors.
func warningLog(cmd *cobra.Command) *slog.Logger {
	options := &slog.HandlerOptions{Level: slog.LevelWarn}
	return slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), options))
}

// printable replaces control characters, so that a file name or a DICOM header cannot send the terminal an escape
// sequence.
func printable(text string) string { return printableExcept(text, "") }

// printableExcept is [printable], but it keeps the control characters in allowed.
func printableExcept(text, allowed string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && !strings.ContainsRune(allowed, r) {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

// unknownTotal makes a progress bar show only that work goes on.
const unknownTotal = -1

// progressBar shows on standard error how far some work has come. It draws nothing unless that is a terminal.
type progressBar struct {
	// bar is nil where there is no terminal.
	bar *progressbar.ProgressBar
}

func newProgressBar(cmd *cobra.Command, label string) progressBar {
	stderr, isFile := cmd.ErrOrStderr().(*os.File)
	if !isFile || !term.IsTerminal(int(stderr.Fd())) {
		return progressBar{}
	}
	// The total of 1 stands only until the first update.
	bar := progressbar.NewOptions(1,
		progressbar.OptionSetWriter(stderr),
		progressbar.OptionSetDescription(label),
		progressbar.OptionThrottle(100*time.Millisecond),
		progressbar.OptionClearOnFinish(),
	)
	return progressBar{bar: bar}
}

func (p progressBar) update(done, total int) {
	if p.bar == nil {
		return
	}
	if p.bar.GetMax() != total {
		p.bar.ChangeMax(total)
	}
	_ = p.bar.Set(done)
}

// finish clears the bar from the terminal.
func (p progressBar) finish() {
	if p.bar != nil {
		_ = p.bar.Finish()
	}
}

// askYesOrNo asks the person at the terminal. Where there is no terminal, the answer is no.
func askYesOrNo(cmd *cobra.Command, question string) bool {
	if !term.IsTerminal(int(os.Stdin.Fd())) {
		return false
	}
	fmt.Fprint(cmd.ErrOrStderr(), printable(question), " [y/N] ")
	answers := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(os.Stdin).ReadString('\n')
		answers <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case answer := <-answers:
		return answer == "y" || answer == "yes"
	case <-cmd.Context().Done():
		return false
	}
}
