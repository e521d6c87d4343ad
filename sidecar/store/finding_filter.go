package store

import (
	"fmt"
	"math"
	"strings"

	"example.com/akin/sidecar/record"
)

// valueCondition is a condition on the table findings. Each ? in it stands for one of the arguments.
type valueCondition struct {
	sql  string
	args []any
}

// valueConditions translates a term to conditions, of which a row that passes meets exactly one. Each can use the
// index of values.
func valueConditions(term record.FindingTerm) []valueCondition {
	named := func(condition string, args ...any) valueCondition {
		return valueCondition{sql: "name = ?" + condition, args: append([]any{term.Name}, args...)}
	}
	if term.Between != nil {
		least := max(term.Between.Min, -math.MaxFloat64)
		greatest := min(term.Between.Max, math.MaxFloat64)
		return []valueCondition{named(" AND category = '' AND number >= ? AND number <= ?", least, greatest)}
	}
	if !term.ListsValues() {
		return []valueCondition{named("")}
	}
	var alternatives []valueCondition
	if len(term.Numbers) > 0 {
		condition, args := oneOf("number", term.Numbers)
		alternatives = append(alternatives, named(" AND category = '' AND "+condition, args...))
	}
	if len(term.Categories) > 0 {
		condition, args := oneOf("category", term.Categories)
		alternatives = append(alternatives, named(" AND number IS NULL AND "+condition, args...))
	}
	return alternatives
}

// passesFindingTerm returns the condition that the instance whose ID is in a column passes a term.
func passesFindingTerm(idColumn string, term record.FindingTerm) (condition string, args []any) {
	var alternatives []string
	args = []any{term.Name}
	for _, c := range valueConditions(term) {
		alternatives = append(alternatives, c.sql)
		args = append(args, c.args...)
	}
	const template = `EXISTS (SELECT 1 FROM findings f WHERE f.instance = %s AND name = ? AND (%s))`
	return fmt.Sprintf(template, idColumn, strings.Join(alternatives, " OR ")), args
}

// findingProbe returns the probe for the instances that pass a term.
func findingProbe(term record.FindingTerm) probe {
	var queries []string
	var args []any
	for _, c := range valueConditions(term) {
		queries = append(queries, `SELECT instance AS id FROM findings WHERE `+c.sql)
		args = append(args, c.args...)
	}
	return probe{query: strings.Join(queries, " UNION ALL "), args: args}
}
