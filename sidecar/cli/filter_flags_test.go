package cli

import (
	"testing"

	"github.com/spf13/cobra"

	"example.com/akin/sidecar/record"
)

func TestEveryHeaderAttributeHasAFlagThatFillsTheQuery(t *testing.T) {
	for _, attribute := range record.HeaderAttributes {
		cmd := new(cobra.Command)
		query := addFilterFlags(cmd)
		if err := cmd.ParseFlags([]string{"--" + attribute.Name, "A,B"}); err != nil {
			t.Fatal(err)
		}
		got := withoutEmptyParameters(query).Encode()
		want := attribute.Name + "=A%2CB"
		if got != want {
			t.Errorf("the query is %q, want %q", got, want)
		}
	}
}
