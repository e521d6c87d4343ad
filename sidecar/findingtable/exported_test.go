package findingtable_test

import (
	"testing"

	"example.com/akin/sidecar/record"
)

func TestTheGuardAgainstFormulasIsNoPartOfAFinding(t *testing.T) {
	s := twoViews(t)
	load(s, "file,a,b,c,d,comment\na.jpg,'+,'-/+,''+,'tis,'=1+1")
	expectFindings(s, "1.2", record.NamedFindings{
		"a":       {Category: "+"},
		"b":       {Category: "-/+"},
		"c":       {Category: "'+"},
		"d":       {Category: "'tis"},
		"comment": {Text: "=1+1"},
	})
}
