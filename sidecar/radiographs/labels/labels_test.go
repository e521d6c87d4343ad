package labels

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"golang.org/x/text/encoding/unicode"

	"example.com/akin/features/irma"
	"example.com/akin/internal/testrig"
)

// write makes files in the present folder, from pairs of a name and a content.
func write(t *testing.T, pairs ...string) {
	t.Helper()
	for i := 0; i < len(pairs); i += 2 {
		if err := os.MkdirAll(filepath.Dir(pairs[i]), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(pairs[i], []byte(pairs[i+1]), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

const plain = "file,code,fold,patient\nimg/a.png,1123-127-500-000,0,007\nimg/mão 2.png,1121-4a0-41*-700,1,8\n"

// enterFolder changes to a new folder, which has some empty images below "set".
func enterFolder(t *testing.T) {
	t.Helper()
	t.Chdir(t.TempDir())
	images := []string{"img/a.png", "img/mão 2.png", "one/two/0012.png", "13.PNG", "14.png", "img/14.jpg"}
	for _, image := range images {
		write(t, "set/"+image, "")
	}
}

func TestEveryWayOfSavingGivesTheSameRows(t *testing.T) {
	enterFolder(t)
	want := []Row{
		{Path: "set/img/a.png", Code: irma.MustParseCode("1123-127-500-000"), Fold: "0", Patient: "007"},
		{Path: "set/img/mão 2.png", Code: irma.MustParseCode("1121-4a0-41*-700"), Fold: "1", Patient: "8"},
	}
	with := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(plain) }
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(with(",", "\t", "\n", "\r\n"))
	if err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{
		"plain":          plain,
		"Excel":          "\ufeffsep=;\r\n" + with(",", ";", "\n", "\r\n"),
		"Unicode text":   utf16,
		"old Mac":        with("\n", "\r"),
		"header case":    with("file,code,fold,patient", "File Name,IRMA Code,FOLD,Patient ID"),
		"spaces":         with(",", " ,\u00a0 "),
		"blank rows":     with("\n", "\n\n,,,\n \n"),
		"titles":         "The \"file\" and code list, 5\" plates\n,,\n" + plain,
		"empty column":   "\t" + with(",", "\t", "\n", "\n\t"),
		"notes":          with("patient\n", "patient,note\n", "007\n", "007,\"one, two\nthree\"\n"),
		"backslashes":    with("img/", `.\img\`),
		"no hyphens":     with("-", "", "4a0", "4A0"),
		"dashes":         with("-", " – "),
		"numbers":        with("1123-127-500-000", "1123127500000.0", ",0,", ",0.0,", ",1,8", `,"1,00",8.0`),
		"kept as text":   with("1123-127-500-000", "'1123127500000"),
		"exponent":       with(",1,8", ",1.00E+00,8"),
		"macOS accents":  with("ã", "a\u0303"),
		"pasted twice":   plain + plain,
		"no last ending": strings.TrimSpace(plain),
	} {
		write(t, "set/labels.csv", text)
		got, err := Read("set/labels.csv")
		if diff := cmp.Diff(want, got, cmpopts.IgnoreFields(Row{}, "Line", "File")); diff != "" {
			t.Errorf("%s: %v\n%s", name, err, diff)
		}
	}
}

func TestAMissingValueIsNoFoldAndNoPatient(t *testing.T) {
	enterFolder(t)
	for _, cell := range []string{"NA", "n/a", "NaN", "#N/A", "#DIV/0!"} {
		write(t, "set/labels.csv", "file,code,fold,patient\nimg/a.png,1123-127-500-000,"+cell+","+cell)
		if rows, err := Read("set/labels.csv"); err != nil || rows[0].Fold+rows[0].Patient != "" {
			t.Errorf("%s: %+v, %v", cell, rows, err)
		}
	}
}

func TestBadListNamesLineAndCause(t *testing.T) {
	enterFolder(t)
	const head = "Title\n\n" + plain
	for want, text := range map[string]string{
		"line 6: a spreadsheet has rounded":          head + "13,1.12113E+12",
		"line 6: the code 121120500000 has 12":       head + "13,121120500000",
		"line 6: IRMA code \"1123-127-500-0\"":       head + "13,1123-127-500-0",
		"line 6: the row has no code":                head + "13",
		"line 6: the row names no file":              head + ",1123-127-500-000",
		"line 6: the image b.png does not exist":     head + "b.png,1123-127-500-000",
		"line 6: set/img is a folder":                head + "img,1123-127-500-000",
		"line 6: the name m\ufffdo.png is not in":    head + "m\xe3o.png,1123-127-500-000",
		"line 6: there is no image such as 15.png":   head + "15,1123-127-500-000",
		"line 6: image 14 could be":                  head + "14,1123-127-500-000",
		"line 6: 5 cells in a table of 4":            head + "13,1123-127-500-000,1,Doe,Jane",
		"line 6: ./img/a.png has the code":           head + "./img/a.png,1123-110-500-000,0,007",
		`has the fold "3", but "0" on line 4`:        head + "img/a.png,1123-127-500-000,3,007",
		"line 6; parse error":                        head + "13,1123-127-500-000,1,\"open\n13,1123-127-500-000\n",
		"and 2 more rows":                            head + strings.Repeat("13\n", maxProblems+2),
		`line 1: two columns are named "code"`:       "file,code,Code\n",
		`no line names the columns "file" and "code`: "Datei;Kode\nimg/a.png;1123-127-500-000\n",
		`line 1 is ""`:                               "",
		"no rows below the header":                   "file,code\n,\n",
		"no text file":                               "PK\x03\x04\x14\x00",
	} {
		write(t, "set/labels.csv", text)
		if rows, err := Read("set/labels.csv"); rows != nil || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v; want %q", err, want)
		}
	}
}

func TestImageCLEFLayouts(t *testing.T) {
	enterFolder(t)
	write(t, "07-classes.txt", "1;1123-127-500-000\r\n2;1123-110-500-000\r\n", "05-classes.txt", "1;11-1-50-0\n")
	const table = "image_id;irma_code;05_class;07_irma_code\n" +
		"12;1121-127-720-512;\\N;CCCC-CCC-CCC-CCC\n" +
		"13;1123-127-500-000;1;1123-127-500-000\n"
	for _, c := range []struct {
		text          string
		options       Options
		first, second string
	}{
		{"12\tCCCC-CCC-CCC-CCC\n13\t1123-127-500-000\n", Options{}, "****-***-***-***", "1123-127-500-000"},
		{"12  1123-110-500-000\n13 1123-127-500-000\n", Options{}, "1123-110-500-000", "1123-127-500-000"},
		{"12;2\n13;1\n", Options{Classes: "07-classes.txt"}, "1123-110-500-000", "1123-127-500-000"},
		{table, Options{}, "1121-127-720-512", "1123-127-500-000"},
		{table, Options{Column: "07_irma_code"}, "****-***-***-***", "1123-127-500-000"},
		{table, Options{Column: "05_class", Classes: "05-classes.txt"}, "****-***-***-***", "11**-1**-50*-0**"},
	} {
		write(t, "lists/labels.txt", c.text)
		c.options.Images = "set"
		got, err := c.options.Read("lists/labels.txt")
		want := []Row{
			{File: "12", Path: "set/one/two/0012.png", Code: irma.MustParseCode(c.first)},
			{File: "13", Path: "set/13.PNG", Code: irma.MustParseCode(c.second)},
		}
		if diff := cmp.Diff(want, got, cmpopts.IgnoreFields(Row{}, "Line")); diff != "" {
			t.Errorf("%q with %+v: %v\n%s", c.text, c.options, err, diff)
		}
	}
}

func TestBadClassesAreNamed(t *testing.T) {
	enterFolder(t)
	write(t, "set/labels.txt", "13;2\n")
	for want, text := range map[string]string{
		`line 1: the classes file has no class "2"`: "1;1123-127-500-000\n",
		"line 2: class 1 comes twice":               "1;1123-127-500-000\n1;1123-110-500-000\n",
		"classes c.txt: line 1: want two cells":     plain,
	} {
		write(t, "c.txt", text)
		if _, err := (Options{Classes: "c.txt"}).Read(
			"set/labels.txt",
		); err == nil ||
			!strings.Contains(err.Error(), want) {
			t.Errorf("%v; want %q", err, want)
		}
	}
}

func TestRealListIsReadWhole(t *testing.T) {
	rows, err := Read(testrig.Data(t, "irma", "labels.csv"))
	if err != nil || len(rows) != 700 || rows[699].Line != 701 {
		t.Fatalf("%d rows, %v", len(rows), err)
	}
}
