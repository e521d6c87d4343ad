package store

import (
	"strconv"
	"strings"
)

// unindexed follows the name of a text column, and keeps the database from using an index on it.
const unindexed = " || ''"

// arguments collects the arguments of a statement that is built piece by piece.
type arguments struct{ args []any }

// bind takes the arguments of a piece of SQL in which each ? stands for one.
// It returns the piece with their numbers, such as $3, in place of the question marks.
func (a *arguments) bind(piece string, args ...any) string {
	for _, arg := range args {
		a.args = append(a.args, arg)
		piece = strings.Replace(piece, "?", "$"+strconv.Itoa(len(a.args)), 1)
	}
	return piece
}

// conditions collects the terms of a WHERE clause with their arguments.
type conditions struct {
	arguments
	terms []string
}

// add appends a term, in which each ? stands for one argument.
func (c *conditions) add(term string, args ...any) {
	c.terms = append(c.terms, c.bind(term, args...))
}

// where returns the clause, with a space before it.
func (c *conditions) where() string {
	if len(c.terms) == 0 {
		return " WHERE TRUE"
	}
	return " WHERE " + strings.Join(c.terms, " AND ")
}

// addIfSet appends a term unless its argument is the zero value.
func addIfSet[T comparable](c *conditions, term string, arg T) {
	var zero T
	if arg != zero {
		c.add(term, arg)
	}
}

// addOneOf appends the term that a column has one of the values. A nil list adds no term, and so lets every row
// through. An empty list lets none through.
func addOneOf[T any](c *conditions, column string, values []T) {
	if values != nil {
		term, args := oneOf(column, values)
		c.add(term, args...)
	}
}

// oneOf returns the term that a column has one of the values, with a ? for each.
func oneOf[T any](column string, values []T) (term string, args []any) {
	for _, value := range values {
		args = append(args, value)
	}
	if len(values) == 1 {
		// Only an equality lets an index give the order of the rows too.
		return column + " = ?", args
	}
	// The NULL matches nothing, and keeps an empty list valid SQL.
	return column + " IN (" + strings.Repeat("?, ", len(values)) + "NULL)", args
}

// idList writes out a list of IDs for IN, because the SQLite driver takes quadratic time to bind arguments.
func idList(ids []int64) string {
	list := []byte("(")
	for _, id := range ids {
		list = strconv.AppendInt(list, id, 10)
		list = append(list, ',')
	}
	return string(list) + "NULL)"
}

// newestFirst returns the end of a query for the rows that have the greatest values in a column.
func newestFirst(column string, limit int) string {
	return " ORDER BY " + column + " DESC LIMIT " + strconv.Itoa(limit)
}

// assignments collects the columns that a statement writes, with their values.
type assignments struct {
	arguments
	columns      []string
	placeholders []string
}

func (a *assignments) set(column string, value any) {
	a.columns = append(a.columns, column)
	a.placeholders = append(a.placeholders, a.bind("?", value))
}

func (a *assignments) columnList() string { return strings.Join(a.columns, ", ") }

func (a *assignments) valueList() string { return strings.Join(a.placeholders, ", ") }
