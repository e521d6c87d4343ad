package cli

import (
	"encoding/json"
	"errors"

	"github.com/spf13/cobra"
)

// outputFormat is the value of --format. It is a pflag.Value.
type outputFormat string

const (
	formatTable outputFormat = "table"
	formatJSON  outputFormat = "json"
	formatCSV   outputFormat = "csv"
)

func (f *outputFormat) String() string { return string(*f) }

// Type returns what the help shows after the name of the flag.
func (*outputFormat) Type() string { return "table|json|csv" }

// Set checks and takes the value on the command line.
func (f *outputFormat) Set(value string) error {
	format := outputFormat(value)
	if format != formatTable && format != formatJSON && format != formatCSV {
		return errors.New("it must be table, json or csv")
	}
	*f = format
	return nil
}

// printer writes a command's result to standard output, in the format that --format asks for.
type printer struct {
	cmd    *cobra.Command
	format outputFormat
}

func addFormatFlag(cmd *cobra.Command) *printer {
	p := &printer{cmd: cmd, format: formatTable}
	cmd.Flags().Var(&p.format, "format", "a table for people, or JSON or CSV for scripts")
	return p
}

// print writes a result. JSON shows the value itself, and the other formats show its table.
func (p *printer) print(value any, t *table) error {
	stdout := p.cmd.OutOrStdout()
	switch p.format {
	case formatJSON:
		jsonOut := json.NewEncoder(stdout)
		jsonOut.SetIndent("", "  ")
		jsonOut.SetEscapeHTML(false)
		return jsonOut.Encode(value)
	case formatCSV:
		return t.writeCSV(stdout)
	default:
		return t.writeText(stdout)
	}
}

// printNameValues writes a result that is only a table from [newNameValueTable]. JSON shows it as one object.
func (p *printer) printNameValues(t *table) error {
	object := map[string]any{}
	for _, row := range t.rows {
		name, value := row[0], row[1]
		object[cellText(name)] = value
	}
	return p.print(object, t)
}
