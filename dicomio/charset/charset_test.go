package charset_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"example.com/akin/dicomio/charset"
)

const nameDelimiters = `\^=`

func decode(terms, raw string) (string, error) {
	return charset.New(strings.Split(terms, `\`)...).Decode([]byte(raw), nameDelimiters)
}

func Example() {
	set := charset.New("", "ISO 2022 IR 87")
	fmt.Println(set.Decode([]byte("Yamada=\x1b$B;3ED\x1b(B"), `\^=`))
	// Output: Yamada=山田 <nil>
}

var validTexts = []struct{ fault, terms, raw, want string }{
	{"Latin-1", "ISO_IR 100", "J\xe9r\xf4me", "Jérôme"},
	{"Latin-2", "ISO_IR 101", "Wa\xb3\xeasa", "Wałęsa"},
	{"Latin-3", "ISO_IR 109", "\xd5u\xbf\xbfi", "Ġużżi"},
	{"Latin-4", "ISO_IR 110", "B\xbarzi\xf1\xb9", "Bērziņš"},
	{"Latin-5", "ISO_IR 148", "\xc7a\xf0r\xfd", "Çağrı"},
	{"Latin-9", "ISO_IR 203", "L\xbduf", "Lœuf"},
	{"Cyrillic", "ISO_IR 144", "\xbb\xee\xda", "Люк"},
	{"Arabic", "ISO_IR 127", "\xe2\xc8\xc7\xe6\xea", "قباني"},
	{"Greek", "ISO_IR 126", "\xc4\xe9\xef", "Διο"},
	{"Hebrew", "ISO_IR 138", "\xf9\xf8\xe5\xef", "שרון"},
	{"Thai", "ISO_IR 166", "\xb9\xd2\xc1", "นาม"},
	{"katakana, then kanji", `ISO 2022 IR 13\ISO 2022 IR 87`, "\xd4\xcf\xc0\xde=\x1b$B;3ED\x1b(J^\xc0", "ﾔﾏﾀﾞ=山田^ﾀ"},
	{"a caret within a kana", `\ISO 2022 IR 87`, "\x1b$B$d$^$@\x1b(B", "やまだ"},
	{"a backslash within a kanji", `\ISO 2022 IR 87`, "\x1b$BK\\\x1b(B", "本"},
	{"supplementary kanji", `\ISO 2022 IR 87\ISO 2022 IR 159`, "\x1b$B?9\x1b$(Dl?\x1b(B", "森鷗"},
	{"Korean", `\ISO 2022 IR 149`, "\x1b$)C\xc8\xab^\x1b$)C\xb1\xe6", "홍^길"},
	{"Korean without escapes", `\ISO 2022 IR 149`, "\xc8\xab^\xb1\xe6", "홍^길"},
	{"Korean as the only term", "ISO_IR 149", "\xc8\xab", "홍"},
	{"GB 2312", `\ISO 2022 IR 58`, "\x1b$)A\xd5\xc5", "张"},
	{"a backslash within a GBK character", "GBK", "\x81\x5c", "乗"},
	{"four-byte GB18030", "GB18030", "\x95\x32\x82\x36", "𠀀"},
	{"a delimiter restores the first set", `ISO 2022 IR 100\ISO 2022 IR 144`, "\x1b-L\xbb^\xe9", "Л^é"},
	{"a space for the underscore", "ISO IR 100", "\xe9", "é"},
	{"hyphens and lower case", "iso-ir-192", "é", "é"},
	{"an IANA name", "UTF-8", "é", "é"},
	{"underscores in an ISO 2022 term", `\ISO_2022_IR_87`, "\x1b$B;3\x1b(B", "山"},
	{"an unknown term with ASCII text", "KLINGON", "Worf", "Worf"},
}

func TestEverySetDecodes(t *testing.T) {
	for _, c := range validTexts {
		if got, err := decode(c.terms, c.raw); got != c.want || err != nil {
			t.Errorf("%s: got %q, %v; want %q", c.fault, got, err, c.want)
		}
	}
}

func TestWrongBytesAreNeverSilent(t *testing.T) {
	for _, c := range []struct{ fault, terms, raw, guess string }{
		{"GB18030 declared as UTF-8", "ISO_IR 192", "\xcd\xf5", "\ufffd\ufffd"},
		{"undeclared Latin-1", "", "M\xfcller", "Müller"},
		{"undeclared UTF-8", "", "Müller", "Müller"},
		{"UTF-8 declared as Latin-1", "ISO_IR 100", "Weiß", "Weiß"},
		{"Windows-1252 declared as Latin-1", "ISO_IR 100", "\x8aimon", "Šimon"},
		{"an unknown term", "KLINGON", "\xe9", "é"},
		{"an unknown escape", `\ISO 2022 IR 87`, "\x1b$Z", "\ufffd$Z"},
		{"half a kanji", `\ISO 2022 IR 87`, "\x1b$B;", "\ufffd"},
	} {
		got, err := decode(c.terms, c.raw)
		undeclared := c.terms == ""
		if got != c.guess || err == nil || errors.Is(err, charset.ErrUndeclared) != undeclared {
			t.Errorf("%s: got %q, %v; want %q and an error", c.fault, got, err, c.guess)
		}
	}
}

func FuzzDecode(f *testing.F) {
	for _, c := range validTexts {
		f.Add(c.terms, c.raw)
	}
	f.Fuzz(func(t *testing.T, terms, raw string) {
		text, err := decode(terms, raw)
		silentDamage := err == nil && strings.ContainsAny(text, "\ufffd\x1b")
		if !utf8.ValidString(text) || silentDamage {
			t.Errorf("got %q, %v", text, err)
		}
	})
}
