package dicomio

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/suyashkumar/dicom"
	"github.com/suyashkumar/dicom/pkg/tag"
)

// makeElement builds an element with the first representation of the tag that suits the values.
func makeElement(t tag.Tag, values []any) (*dicom.Element, error) {
	values = flatten(values)
	var err error
	for _, name := range dictionaryVRs(t) {
		var converted any
		converted, err = convertValues(vrNamed(name), values)
		if err == nil {
			return newElement(t, name, converted), nil
		}
	}
	return nil, err
}

// flatten replaces each slice among the values by its members. A []byte stays one value.
func flatten(values []any) (flat []any) {
	for _, value := range values {
		switch v := value.(type) {
		case []string:
			flat = append(flat, boxed(v)...)
		case []int:
			flat = append(flat, boxed(v)...)
		case []float64:
			flat = append(flat, boxed(v)...)
		case []Dataset:
			flat = append(flat, boxed(v)...)
		default:
			flat = append(flat, v)
		}
	}
	return flat
}

func boxed[T any](values []T) []any { return mapped(values, func(v T) any { return v }) }

// convertValues converts values to the slice that an element of this representation holds.
func convertValues(vr representation, values []any) (any, error) {
	if len(values) > 1 && (vr.single || vr.kind == kindBytes) {
		return nil, fmt.Errorf("%s takes one value, not %d", vr.name, len(values))
	}
	switch vr.kind {
	case kindCode, kindText:
		return convertAll(vr, values, toText)
	case kindUnsigned, kindSigned:
		return convertAll(vr, values, toInt)
	case kindFloat:
		return convertAll(vr, values, toFloat)
	case kindSequence:
		return convertAll(vr, values, toItem)
	}
	if len(values) == 0 {
		return []byte(nil), nil
	}
	data, ok := values[0].([]byte)
	if !ok || len(data)%vr.size != 0 {
		return nil, unsuited(vr, values[0])
	}
	return data, nil
}

func convertAll[T any](vr representation, values []any, convert func(representation, any) (T, error)) ([]T, error) {
	var converted []T
	for _, value := range values {
		v, err := convert(vr, value)
		if err != nil {
			return nil, err
		}
		converted = append(converted, v)
	}
	return converted, nil
}

// unsuited reports a value that the representation cannot hold. It names only the value's type,
// since the value may be a patient's name.
func unsuited(vr representation, value any) error {
	return fmt.Errorf("%s cannot hold this %T", vr.name, value)
}

func toText(vr representation, value any) (string, error) {
	switch v := value.(type) {
	case string:
		switch {
		case !utf8.ValidString(v):
			return "", errors.New("the text is not UTF-8")
		case vr.kind == kindCode && highestRune(v) >= utf8.RuneSelf:
			return "", fmt.Errorf("%s takes only ASCII", vr.name)
		case !vr.single && strings.Contains(v, `\`):
			return "", fmt.Errorf("a backslash would split the %s value in two", vr.name)
		}
		return vr.trim(v), nil
	case int:
		if vr.name == "DS" {
			return decimalString(float64(v)), nil
		}
		if vr.name == "IS" && v >= math.MinInt32 && v <= math.MaxInt32 {
			return strconv.Itoa(v), nil
		}
	case float64:
		if vr.name == "DS" && finite(v) {
			return decimalString(v), nil
		}
	}
	return "", unsuited(vr, value)
}

// trim removes what PS3.5 table 6.2-1 calls insignificant, and the NULs that some devices pad with.
func (vr representation) trim(text string) string {
	text = strings.TrimRight(text, " \x00")
	switch vr.name {
	case "PN":
		return strings.TrimRight(text, "= ") // empty component groups, 6.2.1.2
	case "LT", "ST", "UT", "UC":
		return text
	}
	return strings.TrimLeft(text, " ")
}

func highestRune(text string) (highest rune) {
	for _, r := range text {
		highest = max(highest, r)
	}
	return highest
}

// decimalString keeps as many digits as fit the 16 characters of DS.
func decimalString(f float64) string {
	const limit = 16
	text := strconv.FormatFloat(f, 'f', -1, 64)
	for digits := limit; len(text) > limit; digits-- {
		text = strconv.FormatFloat(f, 'g', digits, 64)
	}
	return text
}

func toInt(vr representation, value any) (int, error) {
	v, ok := value.(int)
	bits := 8 * vr.size
	fitsUnsigned := vr.kind == kindUnsigned && v>>bits == 0
	fitsSigned := vr.kind == kindSigned && v == signExtend(v, bits)
	if ok && (fitsUnsigned || fitsSigned) {
		return v, nil
	}
	return 0, unsuited(vr, value)
}

// signExtend reads the low bits of v as two's complement.
func signExtend(v, bits int) int { return int(int64(v) << (64 - bits) >> (64 - bits)) }

func toFloat(vr representation, value any) (float64, error) {
	switch v := value.(type) {
	case float64:
		return v, nil
	case int:
		return float64(v), nil
	}
	return 0, unsuited(vr, value)
}

func toItem(vr representation, value any) ([]*dicom.Element, error) {
	item, ok := value.(Dataset)
	if !ok {
		return nil, unsuited(vr, value)
	}
	return slices.Clip(item.elements), item.err
}
