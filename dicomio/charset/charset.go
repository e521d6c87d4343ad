// Package charset turns DICOM text into UTF-8, for every Specific Character Set
// of PS3.3 C.12.1.1.2, with the ISO 2022 code extensions of PS3.5 6.1.2.5.
//
// golang.org/x/text supplies the character sets, but not DICOM's switching among them within a value.
package charset

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/korean"
	"golang.org/x/text/encoding/simplifiedchinese"
	xunicode "golang.org/x/text/encoding/unicode"
)

// ErrUndeclared reports text outside ASCII in a data set that names no character set.
var ErrUndeclared = errors.New("the text is not ASCII, and no character set is declared")

const escape = 0x1B

// A repertoire is a set of graphic characters that ISO 2022 can designate.
type repertoire struct {
	term       string // as normalize spells it
	designator string // the bytes after ESC
	lower      bool   // lives in G0, below 0x80; otherwise in G1
	width      int    // bytes in a character
	// encoding decodes a character, given as prefix followed by the character's own bytes
	// with their top bits set. That is how the EUC encodings embed these sets.
	encoding encoding.Encoding
	prefix   string
}

// repertoires holds PS3.3 tables C.12-2 to C.12-4. ASCII comes first.
var repertoires = []repertoire{
	{term: "IR6", designator: "(B", lower: true, width: 1},
	// IR14 is read as ASCII, because its yen sign is DICOM's value delimiter.
	{term: "IR14", designator: "(J", lower: true, width: 1},
	{term: "IR100", designator: "-A", width: 1, encoding: charmap.ISO8859_1},
	{term: "IR101", designator: "-B", width: 1, encoding: charmap.ISO8859_2},
	{term: "IR109", designator: "-C", width: 1, encoding: charmap.ISO8859_3},
	{term: "IR110", designator: "-D", width: 1, encoding: charmap.ISO8859_4},
	{term: "IR144", designator: "-L", width: 1, encoding: charmap.ISO8859_5},
	{term: "IR127", designator: "-G", width: 1, encoding: charmap.ISO8859_6},
	{term: "IR126", designator: "-F", width: 1, encoding: charmap.ISO8859_7},
	{term: "IR138", designator: "-H", width: 1, encoding: charmap.ISO8859_8},
	{term: "IR148", designator: "-M", width: 1, encoding: charmap.ISO8859_9},
	{term: "IR203", designator: "-b", width: 1, encoding: charmap.ISO8859_15},
	{term: "IR166", designator: "-T", width: 1, encoding: charmap.Windows874},
	{term: "IR13", designator: ")I", width: 1, encoding: japanese.EUCJP, prefix: "\x8E"},
	{term: "IR87", designator: "$B", lower: true, width: 2, encoding: japanese.EUCJP},
	{term: "IR159", designator: "$(D", lower: true, width: 2, encoding: japanese.EUCJP, prefix: "\x8F"},
	{term: "IR149", designator: "$)C", width: 2, encoding: korean.EUCKR},
	{term: "IR58", designator: "$)A", width: 2, encoding: simplifiedchinese.GBK},
}

// standalone holds the sets that allow no code extensions (table C.12-5).
var standalone = map[string]encoding.Encoding{
	"IR192":   xunicode.UTF8,
	"GB18030": simplifiedchinese.GB18030,
	"GBK":     simplifiedchinese.GBK,
}

// aliases holds the names that devices write in place of the defined terms, as normalize spells them.
var aliases = map[string]string{
	"UTF8":      "IR192",
	"IRGB18030": "GB18030",
	"IRGBK":     "GBK",
	"GB2312":    "GBK",
	"88591":     "IR100",
	"88592":     "IR101",
	"88595":     "IR144",
	"88597":     "IR126",
	"88599":     "IR148",
	"885915":    "IR203",
}

// normalize reduces the spellings of a term (ISO_IR 100, ISO IR 100, ISO 2022 IR 100) to one.
func normalize(term string) string {
	term = strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToUpper(r)
		}
		return -1
	}, term)
	term = strings.TrimPrefix(strings.TrimPrefix(term, "ISO"), "2022")
	if alias, ok := aliases[term]; ok {
		return alias
	}
	return term
}

// Set is the character set of a data set. The zero value is the default repertoire, ASCII.
type Set struct {
	name       string
	standalone encoding.Encoding
	upper      *repertoire // in G1 at the start of each value
}

// New returns the set that the values of Specific Character Set (0008,0005) name.
// A term that it does not know matters only once text outside ASCII is decoded.
func New(terms ...string) Set {
	s := Set{name: strings.Join(terms, `\`)}
	for i, term := range terms {
		term = normalize(term)
		e, ok := standalone[term]
		if ok && s.upper == nil {
			s.standalone = e
			break
		}
		r := find(func(r repertoire) bool { return r.term == term && !r.lower })
		// Only the first term is in force without an escape sequence, but Korean and
		// Chinese devices often leave that out where there is no other candidate.
		inForce := i == 0 || len(terms) == 2
		if r != nil && s.upper == nil && inForce {
			s.upper = r
		}
	}
	return s
}

// Named returns the set for a value of Specific Character Set that a person has written, with backslashes between its
// terms. Unlike [New], it refuses a term that it does not know.
func Named(value string) (Set, error) {
	terms := strings.Split(value, `\`)
	for i, term := range terms {
		known := normalize(term)
		isRepertoire := find(func(r repertoire) bool { return r.term == known }) != nil
		// An empty first term stands for ASCII (PS3.3 C.12.1.1.2).
		isDefault := i == 0 && term == "" && len(terms) > 1
		if standalone[known] == nil && !isRepertoire && !isDefault {
			return Set{}, fmt.Errorf("%q is not a term of Specific Character Set, such as GB18030 or ISO_IR 144", term)
		}
	}
	return New(terms...), nil
}

// IsUTF8 reports whether the set is ISO_IR 192.
func (s Set) IsUTF8() bool { return s.standalone == xunicode.UTF8 }

func find(match func(repertoire) bool) *repertoire {
	i := slices.IndexFunc(repertoires, match)
	if i >= 0 {
		return &repertoires[i]
	}
	return nil
}

// Decode returns the text of a whole element. Each of the ASCII characters in
// delimiters puts the initial set back in force, as control characters do.
//
// When the bytes are not text in this set, Decode returns an error and also a
// guess, which is valid UTF-8 and fit for display but not for a patient's record.
func (s Set) Decode(raw []byte, delimiters string) (string, error) {
	plainASCII := !slices.ContainsFunc(raw, func(b byte) bool { return b >= utf8.RuneSelf || b == escape })
	if plainASCII {
		return string(raw), nil
	}
	var text string
	if s.standalone != nil {
		text = convert(s.standalone, raw)
	} else {
		text = s.decodeISO2022(raw, delimiters)
	}
	// U+FFFD counts as damage even in well-formed UTF-8: it means that the text was lost before it came here.
	damaged := strings.ContainsFunc(text, func(r rune) bool { return r == utf8.RuneError || r == escape })
	if !damaged {
		return text, nil
	}
	hasEscapes := slices.Contains(raw, escape)
	if s.standalone == nil && !hasEscapes {
		text = guess(raw, text, s.upper)
	}
	if s.name == "" && !hasEscapes {
		return text, ErrUndeclared
	}
	return text, fmt.Errorf("the text is not valid in the declared character set %q", s.name)
}

// guess decodes text that is invalid in its declared set. It tries UTF-8 and then Windows-1252,
// which devices most often send in place of ASCII or Latin-1. Otherwise it returns the damaged text.
func guess(raw []byte, damaged string, declared *repertoire) string {
	switch {
	case utf8.Valid(raw):
		return string(raw)
	case declared == nil || declared.encoding == charmap.ISO8859_1:
		return convert(charmap.Windows1252, raw)
	}
	return damaged
}

func convert(e encoding.Encoding, raw []byte) string {
	text, err := e.NewDecoder().Bytes(raw)
	if err != nil {
		return string(utf8.RuneError)
	}
	return string(text)
}

// decodeISO2022 decodes text in which escape sequences switch the sets in G0 (lower) and G1 (upper).
// It puts U+FFFD for whatever it cannot read.
func (s Set) decodeISO2022(raw []byte, delimiters string) string {
	var text strings.Builder
	ascii := &repertoires[0]
	lower := ascii
	upper := s.upper
	for len(raw) > 0 {
		b := raw[0]
		n := 1 // the number of bytes that this step consumes
		switch {
		case b == escape:
			r := find(func(r repertoire) bool {
				return len(raw) > len(r.designator) && string(raw[1:1+len(r.designator)]) == r.designator
			})
			switch {
			case r == nil:
				text.WriteRune(utf8.RuneError)
			case r.lower:
				lower = r
				n = 1 + len(r.designator)
			default:
				upper = r
				n = 1 + len(r.designator)
			}
		case b >= 0xA0 && upper != nil:
			n = upper.decodeRun(&text, raw, 0xA0, 0xFF)
		case b >= 0x80:
			text.WriteRune(utf8.RuneError)
		case lower.width == 2 && b > ' ' && b < 0x7F:
			n = lower.decodeRun(&text, raw, '!', '~')
		default:
			text.WriteByte(b)
			if b < ' ' || strings.IndexByte(delimiters, b) >= 0 {
				lower = ascii
				if s.upper != nil {
					upper = s.upper
				}
			}
		}
		raw = raw[n:]
	}
	return text.String()
}

// decodeRun decodes the leading bytes whose values lie from first to last, and returns their number.
func (r *repertoire) decodeRun(text *strings.Builder, raw []byte, first, last byte) int {
	var euc []byte
	n := 0
	for ; n < len(raw) && raw[n] >= first && raw[n] <= last; n++ {
		if n%r.width == 0 {
			euc = append(euc, r.prefix...)
		}
		euc = append(euc, raw[n]|0x80)
	}
	text.WriteString(convert(r.encoding, euc))
	return n
}
