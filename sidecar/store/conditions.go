package store

import (
	"strconv"
	"strings"
)

// conditions collects the terms of a WHERE clause with their arguments.
type conditions struct {
	terms []string
	args  []any
}

// add appends a term, in which each ? stands for one argument.
func (c *conditions) add(term string, args ...any) {
	for _, arg := range args {
		c.args = append(c.args, arg)
		term = strings.Replace(term, "?", "$"+strconv.Itoa(len(c.args)), 1)
	}
	c.terms = append(c.terms, term)
}

// addIf appends a term unless its argument is the zero value.
func addIf[T comparable](c *conditions, term string, arg T) {
	if arg != *new(T) {
		c.add(term, arg)
	}
}

// addIn appends "column IN (values)" unless values is nil.
func addIn[T any](c *conditions, column string, values []T) {
	if values != nil {
		term, args := among(column, values)
		c.add(term, args...)
	}
}

func among[T any](column string, values []T) (term string, args []any) {
	for _, value := range values {
		args = append(args, value)
	}
	if len(values) == 1 { // only an equality lets an index give the order too
		return column + " = ?", args
	}
	return column + " IN (" + strings.Repeat("?, ", len(values)) + "NULL)", args
}

func (c *conditions) where() string {
	return " WHERE " + strings.Join(append([]string{"TRUE"}, c.terms...), " AND ")
}

func newest(column string, limit int) string {
	return " ORDER BY " + column + " DESC LIMIT " + strconv.Itoa(limit)
}

// unindexed follows a text column to keep the database from using its index.
const unindexed = " || ''"

// idList writes a list for IN out, as the SQLite driver takes quadratic time to bind arguments.
func idList(ids []int64) string {
	list := []byte("(")
	for _, id := range ids {
		list = append(strconv.AppendInt(list, id, 10), ',')
	}
	return string(list) + "NULL)"
}
