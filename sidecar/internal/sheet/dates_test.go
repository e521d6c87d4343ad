package sheet_test

import (
	"testing"

	"example.com/akin/sidecar/internal/sheet"
)

func TestADateIsReadOnlyWhereItsOrderIsSure(t *testing.T) {
	for _, c := range []struct{ cell, beside, want string }{
		{cell: "2024-02-01", want: "20240201"},
		{cell: "20240201.0", want: "20240201"},
		{cell: "2024-02-01 00:00:00", want: "20240201"},
		{cell: "1.2.2024", want: "20240201"},
		{cell: "01-Feb-24", want: "20240201"},
		{cell: "02/02/2024", want: "20240202"},
		{cell: "01/02/2024", beside: "13/02/2024", want: "20240201"},
		{cell: "01/02/2024", beside: "02/13/2024", want: "20240102"},
		{cell: "01/02/2024"},
		{cell: "2024-02-30"},
		{cell: "45323"},
	} {
		got, err := sheet.DatesIn([]string{c.cell, c.beside}).Parse(c.cell)
		if got != c.want || (err == nil) != (c.want != "") {
			t.Errorf("%q beside %q is %q, %v; want %q", c.cell, c.beside, got, err, c.want)
		}
	}
}
