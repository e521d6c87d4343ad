package sheet

import (
	"strings"
	"testing"
)

func TestAGuardedCellIsReadBackAsItWas(t *testing.T) {
	for _, text := range []string{"+", "-1", "=A1", "@home", "'+", "''=", "'", "'tis", "a+b"} {
		guarded := GuardFormula(text)
		if strings.ContainsAny(guarded[:1], formulaStarts) {
			t.Errorf("%q is written as the formula %q", text, guarded)
		}
		rows, err := Read(strings.NewReader("uid,value\n1.2,"+guarded), []Column{{"uid"}}, nil)
		if err != nil {
			t.Fatal(err)
		}
		if got := rows[0].Text("value"); got != text {
			t.Errorf("%q is read back as %q", text, got)
		}
	}
}
