package report_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio/sr"
	"example.com/akin/features/irma"
	"example.com/akin/internal/testrig"
	"example.com/akin/internal/testrig/akintest"
	"example.com/akin/sidecar/outbox/report"
	"example.com/akin/sidecar/record"
)

func write(t *testing.T, content report.Content, style report.Style, place report.Place) []byte {
	t.Helper()
	_, file, err := report.Write(sr.Subject(akintest.Phantom(2, 1)), content, style, place, report.Basis{})
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func byModel(code string) report.Tag {
	return report.Tag{Code: irma.MustParseCode(code), Hierarchy: irma.Builtin(), Model: "site-1", Confidence: 0.9876}
}

func TestEachShapePassesBothValidators(t *testing.T) {
	predecessor := &sr.Reference{Study: "1.2", Series: "1.2.3", Class: sr.Comprehensive, Instance: "1.2.3.4"}
	corrected := report.Tag{
		Code:      irma.MustParseCode("****-***-500-***"),
		Hierarchy: irma.Builtin(),
		Person:    "Radiology QA",
	}
	unmarked := report.Withdrawal{Of: record.MarkingTopic("Osei^Ama"), By: "Osei^Ama"}
	second := sr.Reference{Study: "1.2", Series: "1.2.5", Class: sr.Comprehensive, Instance: "1.2.5.6"}
	afterTwo := report.Place{Image: wordyImage, Number: 3, Predecessors: []sr.Reference{*predecessor, second}}
	for name, c := range map[string]struct {
		content report.Content
		style   report.Style
		place   report.Place
	}{
		"readable":   {byModel("1111-110-414-700"), report.Readable, report.Place{Number: 1}},
		"standard":   {byModel("1111-110-414-700"), report.Standard, report.Place{Number: 1}},
		"AI results": {byModel("****-***-***-***"), report.AIResults, report.Place{Number: 1}},
		"correction": {corrected, report.Standard, report.Place{Number: 2, Predecessors: []sr.Reference{*predecessor}}},

		"withdrawal of a tag":     {report.Withdrawal{Of: record.TagTopic}, report.Standard, afterTwo},
		"withdrawal of a marking": {unmarked, report.Readable, afterTwo},
		"marking":                 {marking(t, "Osei^Ama"), report.Readable, afterTwo},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			file := write(t, c.content, c.style, c.place)
			// The validators must meet the private attribute too.
			if !bytes.Contains(file, []byte(`"statement":`)) {
				t.Error("the report has no summary")
			}
			testrig.CheckIOD(t, file)
			out := testrig.CheckTemplates(t, file)
			if c.style != report.Readable && strings.Contains(out, `"Imaging Measurements"): Content Item not in template`) {
				t.Errorf("the templates were not checked:\n%s", out)
			}
		})
	}
}

func TestReportStatesASideOnlyWhereTheCodeDoes(t *testing.T) {
	const laterality = "272741003"
	const left, right = "7771000", "24028007"
	for code, want := range map[string]string{
		"1111-110-414-700": left,
		"1111-110-415-700": right,
		"1111-110-41*-700": "",
	} {
		ds := akintest.Parse(t, write(t, byModel(code), report.Readable, report.Place{Number: 1}))
		got := akintest.CodeValue(ds, laterality)
		if got != want || akintest.CodeValue(ds, "IRMA") != code {
			t.Errorf("%s: laterality %q, want %q", code, got, want)
		}
	}
}

func TestNameReachesTheReportAsTheSameText(t *testing.T) {
	for _, name := range []string{"Buc^Jérôme", "Yamada^Tarou=山田^太郎=やまだ^たろう", "قباني^لنزار"} {
		image := akintest.Phantom(0, 1)
		image.Set(tag.PatientName, name)
		subject := sr.Subject(image)
		_, file, err := report.Write(
			subject,
			byModel("1113-110-500-000"),
			report.Readable,
			report.Place{Number: 1},
			report.Basis{},
		)
		if err != nil {
			t.Fatal(err)
		}
		path := testrig.WriteFile(t, t.TempDir(), "report.dcm", file)
		out := testrig.Run(t, "dsrdump", "+U8", path)
		if !strings.Contains(out, "1113-110-500-000 chest") {
			t.Errorf("dcmtk does not show the code:\n%s", out)
		}
		out = testrig.Run(t, "dcmdump", "+U8", "+L", "+P", "PatientName", path)
		if !strings.Contains(out, "["+name+"]") {
			t.Errorf("dcmtk reads %s", out)
		}
	}
}
