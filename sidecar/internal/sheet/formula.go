package sheet

import "strings"

// formulaStarts are the characters that can make a spreadsheet take a cell for a formula.
const formulaStarts = "=+-@\t\r"

// formulaGuard makes a spreadsheet take the rest of a cell as text.
const formulaGuard = "'"

// GuardFormula keeps a spreadsheet from running a cell's text as a formula. Reading a table takes the guard off.
func GuardFormula(text string) string {
	if needsGuard(text) {
		return formulaGuard + text
	}
	return text
}

// unguardFormula is the inverse of [GuardFormula].
func unguardFormula(cell string) string {
	if needsGuard(cell) {
		return strings.TrimPrefix(cell, formulaGuard)
	}
	return cell
}

// needsGuard tells whether a text starts like a formula, after any apostrophes. One that only looks guarded gets a
// guard too, or it would lose its own apostrophe when it is read back.
func needsGuard(text string) bool {
	return strings.IndexAny(strings.TrimLeft(text, formulaGuard), formulaStarts) == 0
}
