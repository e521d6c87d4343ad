package irma

import (
	"bufio"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// term is a node in the tree of an axis.
type term struct {
	// branches counts the children, the 0 child included. It is 0 where only zeros may follow.
	branches int
	// meaning says the whole term in words, including what it has from its parent: "left hand", and not "left".
	meaning string
}

// tree maps a prefix to its term. The root's prefix is empty, and a prefix that ends in 0 has no entry.
type tree map[string]term

// branches returns the number of values that may follow a prefix, or 0 if the tree lacks the prefix.
func (t tree) branches(prefix string) int {
	node, ok := t[prefix]
	if !ok && !strings.HasSuffix(prefix, "0") {
		return 0
	}
	// A 0 may follow any prefix, even one with no children.
	return max(node.branches, 1)
}

// covered returns the longest prefix of a value whose every position the tree allows.
func (t tree) covered(value string) string {
	for i := range len(value) {
		child := strings.IndexByte(digits, value[i])
		if child < 0 || child >= t.branches(value[:i]) {
			return value[:i]
		}
	}
	return value
}

// deepest looks up the longest prefix of a value that has a term.
func (t tree) deepest(value string) (prefix string, node term, ok bool) {
	for n := len(value); n > 0; n-- {
		node, ok = t[value[:n]]
		if ok {
			return value[:n], node, true
		}
	}
	return "", node, false
}

// Hierarchy holds the trees of the four axes. It is never changed once made, so goroutines may share it.
type Hierarchy struct {
	trees [4]tree
}

var builtin = &Hierarchy{trees: [4]tree{techniques(), directions, anatomies, biosystems}}

// Builtin returns Akin's own crosswalk, which covers plain radiography: the classes of ImageCLEF 2007
// and 2008, their digital and mirrored counterparts, and what common DICOM headers name.
func Builtin() *Hierarchy { return builtin }

// maxHierarchyBytes is about 30 times the size of the official file.
const maxHierarchyBytes = 1 << 20

var (
	axisHeading = regexp.MustCompile(`^\*+\s*(\w+)\s*\*+$`)
	termLine    = regexp.MustCompile(`^\[([0-9a-z]+)\]\s*(.*)$`)
)

// ReadHierarchy reads the IRMA project's own code file: a heading such as "*** anatomy ***" for each axis,
// then a line such as "[41] hand" for each term. Terms that the crosswalk has keep the crosswalk's words.
func ReadHierarchy(r io.Reader) (*Hierarchy, error) {
	limited := &io.LimitedReader{R: r, N: maxHierarchyBytes + 1}
	h := &Hierarchy{}
	// axis is that of the last heading, and −1 before the first.
	axis := Axis(-1)
	lines := bufio.NewScanner(limited)
	for n := 1; lines.Scan() && limited.N > 0; n++ {
		const byteOrderMark = "\ufeff"
		line := strings.TrimSpace(strings.TrimPrefix(lines.Text(), byteOrderMark))
		if line == "" {
			continue
		}
		heading := axisHeading.FindStringSubmatch(line)
		entry := termLine.FindStringSubmatch(line)
		switch {
		case heading != nil:
			name := heading[1]
			err := axis.UnmarshalText([]byte(name))
			if err != nil || h.trees[axis] != nil {
				return nil, fmt.Errorf("IRMA hierarchy, line %d: the axis %.40q is unknown or comes twice", n, name)
			}
			h.trees[axis] = tree{"": {}}
		case entry != nil && axis >= 0:
			prefix, name := entry[1], entry[2]
			if err := h.add(axis, prefix, name); err != nil {
				return nil, fmt.Errorf("IRMA hierarchy, line %d: %w", n, err)
			}
		default:
			const want = `a heading like "*** anatomy ***" and below it terms like "[41] hand"`
			return nil, fmt.Errorf("IRMA hierarchy, line %d: want %s, not %.40q", n, want, line)
		}
	}
	if err := lines.Err(); err != nil {
		return nil, fmt.Errorf("IRMA hierarchy: %w", err)
	}
	if limited.N == 0 {
		return nil, fmt.Errorf("IRMA hierarchy: the file is larger than %d bytes", maxHierarchyBytes)
	}
	for _, a := range Axes {
		if h.trees[a][""].branches == 0 {
			return nil, fmt.Errorf("IRMA hierarchy: the file has no terms for the %s axis", a)
		}
	}
	return h, nil
}

// add enters the next child of a term that is already there.
func (h *Hierarchy) add(a Axis, prefix, name string) error {
	t := h.trees[a]
	last := len(prefix) - 1
	parentPrefix, digit := prefix[:last], prefix[last]
	parent, ok := t[parentPrefix]
	if !ok || len(prefix) > a.Len() {
		return fmt.Errorf("the %s term [%.40s] has no parent above it, or too many positions", a, prefix)
	}
	if strings.IndexByte(digits, digit) != parent.branches {
		return fmt.Errorf("the %s term [%s] is out of order: the children of a term count up from 0", a, prefix)
	}
	parent.branches++
	t[parentPrefix] = parent
	if digit == '0' {
		// A 0 counts as a child, but has no entry of its own.
		return nil
	}
	if own, ok := builtin.trees[a][prefix]; ok {
		name = own.meaning
	} else if parentPrefix != "" {
		name = parent.meaning + ", " + name
	}
	t[prefix] = term{meaning: name}
	return nil
}

// Meaning puts the value of an axis in words, as far as it is stated: "hand" for 41*, "left hand" for 414.
// Where the hierarchy lacks the term, the value follows the words of its nearest ancestor.
func (h *Hierarchy) Meaning(a Axis, value string) string {
	known := stated(value)
	specified := strings.TrimRight(known, "0")
	prefix, node, ok := h.trees[a].deepest(specified)
	switch {
	case known == "":
		return "unknown"
	case specified == "":
		return "unspecified"
	case !ok:
		return fmt.Sprintf("%s %s", a, value)
	case prefix != specified:
		return fmt.Sprintf("%s (%s)", node.meaning, value)
	}
	return node.meaning
}

// Describe puts a code in one short line, such as "chest, posteroanterior".
func (h *Hierarchy) Describe(c Code) string {
	specifies := func(a Axis) bool { return strings.Trim(c.Stated(a), "0") != "" }
	words := []string{"unknown body region"}
	if specifies(Anatomy) {
		words[0] = h.Meaning(Anatomy, c.Axis(Anatomy))
	}
	if specifies(Direction) {
		words = append(words, h.Meaning(Direction, c.toBeNamed().Axis(Direction)))
	}
	return strings.Join(words, ", ")
}

// Terms returns the prefix of every term of an axis, each before those below it.
func (h *Hierarchy) Terms(a Axis) []string {
	prefixes := slices.Sorted(maps.Keys(h.trees[a]))
	// The root is not a term.
	return slices.DeleteFunc(prefixes, func(prefix string) bool { return prefix == "" })
}
