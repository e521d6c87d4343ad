// Package irma handles the IRMA code (Image Retrieval in Medical Applications), which says what a
// radiograph shows in 13 positions on four axes: TTTT-DDD-AAA-BBB.
//
// Each axis is a path down a tree. A 0 means "not specified further", and a * means "not known from here on".
// The package parses codes, puts them in words, counts ImageCLEF's hierarchical error, knows which
// positions name a side, and maps terms to SNOMED CT and to DICOM's defined terms.
//
// Tests check the numbers of children, the sides and the digital counterparts of film codes against the IRMA code file
// of 14 April 2008. The SNOMED identifiers were checked against PS3.16 as pydicom 3.0.2 tabulates it, and the retired
// ones against PixelMed's tables. The terms of BodyPartExamined were checked against Annex L as highdicom 0.28.2 and
// DCMTK tabulate it, though SINUS is not in that annex. Of the terms for views, DICOM defines only AP, PA, LL, RL, LLD,
// RLD, LLO and RLO. A term without a concept of its own takes that of its nearest ancestor.
package irma

import (
	"fmt"
	"strings"
)

// Axis is one of the four parts of a code.
type Axis int

// The axes, in the order in which a code is written.
const (
	Technique Axis = iota
	Direction
	Anatomy
	Biosystem
)

// Axes lists the four axes in order.
var Axes = [4]Axis{Technique, Direction, Anatomy, Biosystem}

// String returns the axis's name in lower case.
func (a Axis) String() string {
	if a < Technique || a > Biosystem {
		return fmt.Sprintf("axis %d", int(a))
	}
	return [...]string{"technique", "direction", "anatomy", "biosystem"}[a]
}

// MarshalText writes the axis by its name.
func (a Axis) MarshalText() ([]byte, error) { return []byte(a.String()), nil }

// UnmarshalText reads the name of an axis, in any case.
func (a *Axis) UnmarshalText(text []byte) error {
	for _, each := range Axes {
		if strings.EqualFold(each.String(), string(text)) {
			*a = each
			return nil
		}
	}
	return fmt.Errorf("%.40q is no IRMA axis", text)
}

// Len returns the number of positions on the axis.
func (a Axis) Len() int { return len(Unknown[a]) }

// Wildcard stands in a position that is not known.
const Wildcard = '*'

// OnlyWildcard stands in a position of a pattern that matches nothing but a Wildcard. See Code.AndNoFurther.
const OnlyWildcard = '?'

const (
	// digits are the values of a position, in the order in which the children of a term are numbered.
	digits = "0123456789abcdefghijklmnopqrstuvwxyz"
	// positions is the length of a code without its hyphens.
	positions = 13
)

// Code is an IRMA code, indexed by Axis. It is comparable, and serves as a map key.
// The zero Code reads and prints as Unknown, but is not equal to it.
type Code [4]string

// Unknown is the code that states nothing.
var Unknown = Code{"****", "***", "***", "***"}

// ParseCode reads a whole code, with or without hyphens and in any case. Any axis may end in wildcards.
// An axis that is all C, ImageCLEF's mark for clutter, reads as unknown.
func ParseCode(s string) (Code, error) { return parseCode(s, string(Wildcard)) }

// parseCode reads a whole code whose positions are digits, letters or some marks.
func parseCode(s, marks string) (Code, error) {
	parts, err := splitAxes(s, marks)
	if err != nil {
		return Unknown, fmt.Errorf("IRMA code %.40q: %w", s, err)
	}
	if len(parts) != len(Axes) {
		return Unknown, fmt.Errorf("IRMA code %.40q: want 13 positions on four axes, such as 1121-127-700-500", s)
	}
	var c Code
	for _, a := range Axes {
		clutter := strings.Repeat("c", a.Len())
		switch {
		case parts[a] == clutter:
			c[a] = Unknown[a]
		case len(parts[a]) != a.Len():
			return Unknown, fmt.Errorf("IRMA code %.40q: the %s axis has %d positions, not %d", s, a, len(parts[a]), a.Len())
		default:
			c[a] = parts[a]
		}
	}
	return c, nil
}

// MustParseCode is ParseCode for constants. It panics on an error.
func MustParseCode(s string) Code {
	c, err := ParseCode(s)
	if err != nil {
		panic(err)
	}
	return c
}

// ParsePrefix reads a pattern for Code.Matches, such as "1121-12" or "*-*-5".
// Positions and axes that are left out become wildcards.
func ParsePrefix(s string) (Code, error) {
	parts, err := splitAxes(s, string(Wildcard))
	if err != nil {
		return Unknown, fmt.Errorf("IRMA prefix %.40q: %w", s, err)
	}
	c := Unknown
	for a, part := range parts {
		c = c.WithAxis(Axis(a), part)
	}
	return c, nil
}

// splitAxes cuts text into at most four lower-case axes, none of them too long. It allows some marks in them.
func splitAxes(s, marks string) ([]string, error) {
	s = strings.TrimSpace(s)
	for _, r := range s {
		if !strings.ContainsRune(digits+marks+"-ABCDEFGHIJKLMNOPQRSTUVWXYZ", r) {
			return nil, fmt.Errorf("%q is not a digit, a letter, * or -", r)
		}
	}
	s = strings.ToLower(s)
	parts := strings.Split(s, "-")
	if len(parts) == 1 {
		if len(s) > positions {
			return nil, fmt.Errorf("it has %d positions, more than %d", len(s), positions)
		}
		// Without hyphens, the text is cut by the lengths of the axes.
		parts = nil
		for a := Technique; s != ""; a++ {
			n := min(len(s), a.Len())
			parts = append(parts, s[:n])
			s = s[n:]
		}
	}
	if len(parts) > len(Axes) {
		return nil, fmt.Errorf("it has %d axes, more than %d", len(parts), len(Axes))
	}
	for i, part := range parts {
		a := Axis(i)
		if len(part) > a.Len() {
			return nil, fmt.Errorf("the %s axis has %d positions, not %d", a, len(part), a.Len())
		}
		if stated(part) != strings.TrimRight(part, "*") {
			return nil, fmt.Errorf("on the %s axis only * may follow a *", a)
		}
	}
	return parts, nil
}

// stated returns the positions before the first wildcard.
func stated(value string) string {
	before, _, _ := strings.Cut(value, "*")
	return before
}

// String returns the code with its hyphens: 16 characters.
func (c Code) String() string {
	return c.Axis(Technique) + "-" + c.Axis(Direction) + "-" + c.Axis(Anatomy) + "-" + c.Axis(Biosystem)
}

// Axis returns the value of one axis, with its wildcards.
func (c Code) Axis(a Axis) string {
	v := c[a]
	if len(v) >= a.Len() {
		return v[:a.Len()]
	}
	return v + Unknown[a][len(v):]
}

// Stated returns the positions of an axis that come before its first wildcard: "41" for "41*".
func (c Code) Stated(a Axis) string { return stated(c.Axis(a)) }

// WithAxis returns the code with one axis replaced. A short value is filled up with wildcards.
func (c Code) WithAxis(a Axis, value string) Code {
	c[a] = value
	for _, each := range Axes {
		c[each] = c.Axis(each)
	}
	return c
}

// IsUnknown reports whether the code states no position at all.
func (c Code) IsUnknown() bool {
	// Unknown matches only a pattern that asks for nothing.
	return Unknown.Matches(c)
}

// Matches reports whether c states every position that the pattern states, and with the same value.
// So truth.Matches(answer) holds if the answer states nothing wrong about a complete truth.
func (c Code) Matches(pattern Code) bool {
	for _, a := range Axes {
		wanted, endsThere := strings.CutSuffix(pattern.Stated(a), string(OnlyWildcard))
		if !strings.HasPrefix(c.Axis(a), wanted) || (endsThere && c.Stated(a) != wanted) {
			return false
		}
	}
	return true
}

// AndNoFurther returns the pattern for the codes that state just as much of an axis as c does.
// For 51* that is 51?, which matches 51* and not 513.
func (c Code) AndNoFurther(a Axis) Code { return c.WithAxis(a, c.Stated(a)+string(OnlyWildcard)) }

// Conflicts reports whether two codes differ in a position that both state.
func (c Code) Conflicts(other Code) bool {
	common := c.Common(other)
	for _, a := range Axes {
		statedByBoth := min(len(c.Stated(a)), len(other.Stated(a)))
		if len(common.Stated(a)) < statedByBoth {
			return true
		}
	}
	return false
}

// Common returns what two codes agree on: each axis up to the first position where they differ.
func (c Code) Common(other Code) Code {
	for _, a := range Axes {
		x, y := c.Stated(a), other.Stated(a)
		n := 0
		for n < min(len(x), len(y)) && x[n] == y[n] {
			n++
		}
		c = c.WithAxis(a, x[:n])
	}
	return c
}

// MarshalText writes the code as String does.
func (c Code) MarshalText() ([]byte, error) { return []byte(c.String()), nil }

// UnmarshalText reads the code as ParseCode does. It also reads a pattern that has an OnlyWildcard.
func (c *Code) UnmarshalText(text []byte) error {
	parsed, err := parseCode(string(text), string(Wildcard)+string(OnlyWildcard))
	if err != nil {
		return err
	}
	*c = parsed
	return nil
}
