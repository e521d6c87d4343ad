package rig

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// Table begins a Markdown table on standard output.
func Table(columns ...any) {
	fmt.Println()
	Row(columns...)
	Row(slices.Repeat([]any{"---"}, len(columns))...)
}

// Row prints a row of a table. A duration is shown in milliseconds.
func Row(cells ...any) {
	texts := make([]string, len(cells))
	for i, cell := range cells {
		if d, ok := cell.(time.Duration); ok {
			cell = Milliseconds(d)
		}
		texts[i] = fmt.Sprint(cell)
	}
	fmt.Printf("| %s |\n", strings.Join(texts, " | "))
}

// Milliseconds returns a duration as a number with no unit.
func Milliseconds(d time.Duration) string {
	if d < 10*time.Millisecond {
		return fmt.Sprintf("%.1f", d.Seconds()*1000)
	}
	return fmt.Sprintf("%.0f", d.Seconds()*1000)
}

// Target returns the text of a target, followed by whether it is met.
func Target(target string, met bool) string {
	if met {
		return target + ": met"
	}
	return target + ": **missed**"
}
