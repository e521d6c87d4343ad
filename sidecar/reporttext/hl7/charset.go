package hl7

import (
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/korean"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/traditionalchinese"
)

// charset is a character set. The zero value is UTF-8, of which ASCII is a part.
type charset struct{ encoding encoding.Encoding }

// charsets has the values of MSH-18 that can be read (table 0211).
var charsets = map[string]charset{
	"":              {},
	"ASCII":         {},
	"ISO IR6":       {},
	"UNICODE":       {},
	"UNICODE UTF-8": {},
	// Windows-1252 has all the printable characters of ISO 8859-1, and is what many senders mean by it.
	"8859/1":        {charmap.Windows1252},
	"8859/2":        {charmap.ISO8859_2},
	"8859/3":        {charmap.ISO8859_3},
	"8859/4":        {charmap.ISO8859_4},
	"8859/5":        {charmap.ISO8859_5},
	"8859/6":        {charmap.ISO8859_6},
	"8859/7":        {charmap.ISO8859_7},
	"8859/8":        {charmap.ISO8859_8},
	"8859/9":        {charmap.ISO8859_9},
	"8859/15":       {charmap.ISO8859_15},
	"ISO IR87":      {japanese.ISO2022JP},
	"ISO IR159":     {japanese.ISO2022JP},
	"GB 18030-2000": {simplifiedchinese.GB18030},
	"KS X 1001":     {korean.EUCKR},
	"BIG-5":         {traditionalchinese.Big5},
}

// charsetNamed knows the names of table 0211, and those such as ISO-8859-1 that many senders write in their place.
func charsetNamed(name string) (set charset, known bool) {
	if set, known := charsets[strings.ToUpper(name)]; known {
		return set, true
	}
	found, err := htmlindex.Get(name)
	if err != nil {
		return charset{}, false
	}
	switch usualName, _ := htmlindex.Name(found); usualName {
	case "utf-8":
		return charset{}, true
	case "utf-16le", "utf-16be", "replacement":
		// The header was readable as ASCII, so it is not in UTF-16. The last stands for sets that have no decoder.
		return charset{}, false
	}
	return charset{found}, true
}

// KnownCharset tells whether a name is a value of MSH-18 that can be read.
func KnownCharset(name string) bool {
	_, known := charsetNamed(name)
	return known
}

// charsetOf returns the character set of a message. The first repetition of MSH-18 names the one that it starts in.
// Any further one names a set that it may switch to, which only matters for Japanese in ISO 2022.
func charsetOf(header Segment, defaultName string) (charset, error) {
	name := strings.ToUpper(header.Get(mshCharset, 1))
	for _, value := range header.Values(mshCharset) {
		alternate := strings.ToUpper(value.Get(1, 1))
		if charsets[alternate].encoding == japanese.ISO2022JP {
			name = alternate
		}
	}
	if name == "" {
		name = strings.ToUpper(defaultName)
	}
	set, known := charsetNamed(name)
	if !known {
		return charset{}, faultf(TableValueNotFound, "MSH-18 names a character set that Akin does not read; send UTF-8")
	}
	return set, nil
}

func (c charset) decode(data []byte) (string, error) {
	valid := utf8.Valid(data)
	if c.encoding != nil {
		decoded, err := c.encoding.NewDecoder().Bytes(data)
		valid = err == nil && !strings.ContainsRune(string(decoded), utf8.RuneError)
		data = decoded
	}
	if !valid {
		return "", faultf(DataTypeError, "the bytes are not in the message's character set; set MSH-18, or hl7.charset")
	}
	return string(data), nil
}
